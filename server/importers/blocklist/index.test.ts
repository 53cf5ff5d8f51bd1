import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { blocklistKeys } from '../../../protocol/kinds/blocklist/index.ts';
import { failure, run, save } from '../test/run.ts';

const keysOf = (links: string[]): string[] =>
  links.map((link) => blocklistKeys.normalise(link, {}));
const read = (text: string, options = {}) => run('blocklist', [save(text)], options);

it.each([
  [
    'a hosts file',
    '# A\n127.0.0.1 localhost\n::1 ip6-localhost\nfe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n0.0.0.0\tA.example b.example# why\n',
  ],
  ['a list of domains', '\ufeff a.example. ; why\r\n\r\n*.b.example\r\n'],
  [
    'rules',
    '[Adblock Plus 2.0]\n! A\n||a.example^\n||b.example^$all\n@@||c.example^\n||d.example^$script\n||e*.example^\n||f.\ng.example##.ad\n/ads/\n-ad.\n',
  ],
  ['resolver settings', 'address=/a.example/0.0.0.0\nlocal-zone: "b.example." always_nxdomain\n'],
  ['a table', 'Bad sites\nid;Domain\n1;a.example\n2;\n3;"b.example"\n'],
  [
    'a feed',
    '# Feed, daily\n# id,url,status\n"1","http://a.example/","up"\n"2","hxxp://b[.]example","up"\n',
  ],
  ['a column', 'domain\na.example\nb.example\n'],
])('reads %s', async (_, text) => {
  const { values, keyOptions } = await read(text);
  expect([...values.keys()]).toEqual(keysOf(['a.example', 'b.example']));
  expect(keyOptions).toEqual({ entries: 'hosts' });
});

it('reads URLs and hashes, which widen the lookups', async () => {
  for (const [line, link] of [
    ['https://a.example/b,c;d?e#f # why', 'a.example/b,c;d?e'],
    ['||a.example/b/*', 'a.example/b/'],
    ['|https://a.example/b|', 'a.example/b'],
    [hash('sha256', 'a.example/'), 'a.example'],
  ]) {
    const { values, keyOptions } = await read(line!);
    expect([...values.keys()]).toEqual(keysOf([link!]));
    expect(keyOptions).toEqual({ entries: 'urls' });
  }
});

it('keeps reasons and notes, and counts what it leaves out', async () => {
  const table = await read('where,why\na.example,Malware\nb.example,\n', {
    key: 'where',
    value: 'why',
  });
  expect([...table.values.values()]).toEqual(['Malware', 1]);
  const list = await read(
    '# Title: Ours\n# License: MIT\n1.2.3.4.h.example\nlocal\n192.0.2.0/24\n@@||a.example^\n',
  );
  expect(list.source).toEqual({ name: 'Ours', licence: 'MIT' });
  expect(list.counts).toEqual({
    'hosts too long to cover their subdomains': 1,
    'local names, and others without a dot (left out)': 1,
    'address ranges and wildcards (left out)': 1,
    'exceptions (not applied)': 1,
  });
});

it.each([
  ['a.example\nsome words\n', 'input:2: "some words" is not a host'],
  ['a.example,12\n', 'input:1: "a.example,12" is not a host'],
  ['http://a.example,12\n', 'input:1: "http://a.example,12" is not a host'],
  ['a.example\nhttp://\n', 'input:2: the link has no host'],
  ['<!DOCTYPE html>\n<p>404', 'web page'],
  ['127.0.0.1 localhost\n', 'no line names a site'],
  ['host,url\na.example,a.example/b\n', 'input:1: the items could be in "host", "url"'],
  ['id,url\n1,\n', 'input:1: the column is empty'],
  ['', 'empty'],
])('refuses %j', async (text, message) => {
  expect(await failure('blocklist', [save(text)])).toContain(message);
});
