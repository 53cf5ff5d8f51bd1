import { describe, expect, it } from 'vitest';
import { Admin } from '../../client/index.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { problemOf } from '../test/messages.ts';
import { numbered, Seeded } from '../test/random.ts';
import { ABSENT, found, LAYOUT_SCHEMES, Site, TOKEN } from '../test/site.ts';
import { storedRecords } from '../test/stored.ts';

const JSON_TYPE = { 'Content-Type': 'application/json' };

function send(site: Site, request: string, body?: BodyInit, headers = {}): Promise<Response> {
  const [method, path] = request.split(' ');
  const authorised = { Authorization: `Bearer ${TOKEN}`, ...headers };
  return fetch(site.route(`/records${path ?? ''}`), { method, body, headers: authorised });
}

it('takes a kv value in each form that curl sends', async () => {
  const site = await Site.serving([]);
  const form = { 'Content-Type': 'application/x-www-form-urlencoded' };
  const puts: [path: string, body: string, headers: object, key: string, value: unknown][] = [
    ['form', 'a=b+c%20', form, 'form', 'a=b+c%20'],
    ['empty', '', {}, 'empty', ''],
    ['a/b%2Fc/', '{"as": "text"}\n', {}, 'a/b/c/', '{"as": "text"}\n'],
    ['%3F%23%25%26', '"quoted"', JSON_TYPE, '?#%&', 'quoted'],
    ['cafe%CC%81', '{"value": "wrapped"}', JSON_TYPE, 'café', 'wrapped'],
    ['number', '12345678901234567891', JSON_TYPE, 'number', '12345678901234567891'],
    ['__proto__', '{"a": 1.10, "b": "c"}', JSON_TYPE, '__proto__', { a: '1.10', b: 'c' }],
  ];
  for (const [index, [path, body, headers]] of puts.entries()) {
    const receipt = await (await send(site, `PUT /${path}`, body, headers)).json();
    expect(receipt).toEqual({ epoch: index + 2, records: index + 1, existed: [false] });
  }
  const dataset = await site.connect();
  for (const [, , , key, value] of puts) expect(await dataset.get(key), key).toEqual(found(value));

  for (const existed of [true, false]) {
    const receipt = await (await send(site, 'DELETE /form')).json();
    expect(receipt).toEqual({ epoch: 9, records: 6, existed: [existed] });
  }
  expect(await dataset.get('form')).toEqual(ABSENT);
  const list = ' [ {"key": "x", "value": "]"} , {"delete": true, "key": "x"}\n] ';
  expect(await (await send(site, 'POST', list)).json()).toMatchObject({ existed: [false, true] });
});

const ADDRESS = 'bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4';

it.each([
  {
    kind: 'dns' as const,
    file: 'example.org. 60 IN A 192.0.2.1\n',
    key: 'WWW.Example.org.',
    sent: '{"type": "a", "data": "192.0.2.9"}',
    value: [{ name: 'www.example.org.', type: 'A', ttl: 3600, data: '192.0.2.9' }],
    refused: ['192.0.2.9', [], [{ type: 'A', ttl: -1, data: 'x' }]],
  },
  {
    kind: 'bitcoin' as const,
    file: `address,satoshis\n${ADDRESS},1\n`,
    key: `bitcoin:${ADDRESS.toUpperCase()}`,
    sent: '{"satoshis": 2099999997690000}',
    value: { satoshis: '2099999997690000' },
    refused: ['5', { satoshis: 0.5 }, { satoshis: '2100000000000001' }],
  },
  {
    kind: 'wikipedia' as const,
    file: '{"title": "Tea", "text": "A drink."}\n',
    key: 'green_tea',
    sent: '{{Braces}} start this text.',
    value: { title: 'Green tea', text: '{{Braces}} start this text.' },
    refused: ['{"text": "cut', { title: 'No text' }, null],
  },
])('spells keys and checks values as $kind does', async ({ kind, file, key, ...values }) => {
  const site = new Site();
  await site.importFile(site.file('input.txt', file), { kind });
  await site.serve();
  const dataset = await site.connect();
  for (const form of [values.sent, values.value]) {
    await site.admin.put('demo', key, form);
    expect(await dataset.get(key)).toEqual(found(values.value));
  }
  for (const bad of values.refused) {
    await expect(site.admin.put('demo', key, bad)).rejects.toMatchObject({ code: 'INVALID_VALUE' });
  }
  await expect(site.admin.delete('demo', ' ')).rejects.toMatchObject({ code: 'INVALID_KEY' });
});

describe.each(LAYOUT_SCHEMES)('%s', (scheme) => {
  it('refuses bad writes, changes nothing, and logs neither key nor token', async () => {
    const site = await Site.serving(numbered(3), { scheme });
    const before = await site.manifest();
    for (const request of ['PUT /key-1', 'DELETE /key-1', 'POST']) {
      for (const Authorization of ['', 'Bearer ', `Bearer ${TOKEN}x`, `Basic ${TOKEN}`]) {
        const response = await send(site, request, '[]', { Authorization });
        expect(response.headers.get('WWW-Authenticate')).toBe('Bearer');
        expect(await problemOf(response)).toBe('401 UNAUTHORIZED');
      }
    }
    const good = { key: 'key-1', value: 'new' };
    const batch = (...rest: unknown[]) => JSON.stringify({ changes: [good, ...rest] });
    const refusals: Record<string, [string, BodyInit?, object?][]> = {
      '413 MESSAGE_TOO_LARGE': [
        ['PUT /key-1', new Seeded('long').text(3 << 20)],
        ['PUT /key-1', 'x'.repeat(LIMITS.valueBytes)],
        ['PUT /key-1', 'x'.repeat(LIMITS.writeBytes + 1)],
        ['POST', batch(...Array(LIMITS.changes).fill(good))],
      ],
      '400 INVALID_VALUE': [
        ['PUT /key-1', Uint8Array.of(0xff)],
        ['PUT /key-1', 'bare', JSON_TYPE],
        ['POST', batch({ key: 'key-2', value: null })],
      ],
      '400 INVALID_KEY': [['POST', batch({ key: '', value: 'a' })]],
      '400 INVALID_ARGUMENT': [
        ['PUT /key-1%zz', 'a'],
        ['POST', batch().slice(0, -1)],
        ['POST', '{}'],
        ['POST', batch({ key: 'key-2' })],
        ['POST', batch({ key: 2, delete: true })],
        ['POST', batch({ key: 'key-2', value: 'a', delete: true })],
      ],
      '405 METHOD_NOT_ALLOWED': [['GET /key-1']],
    };
    for (const [problem, requests] of Object.entries(refusals)) {
      for (const request of requests) expect(await problemOf(send(site, ...request))).toBe(problem);
    }
    await expect(site.admin.put('other', 'a', 'b')).rejects.toMatchObject({
      code: 'DATASET_UNKNOWN',
    });
    expect(await site.manifest()).toEqual(before);
    expect(storedRecords(site.data)).toEqual(new Map(numbered(3)));
    expect(await (await site.connect()).get('key-1')).toEqual(found('value 1'));
    expect(site.log.join('\n')).not.toMatch(new RegExp(`key-|${TOKEN}`));
  });
});

it('checks a token, and is read-only without one', async () => {
  const site = await Site.serving(numbered(3));
  await expect(site.admin.check()).resolves.toBeUndefined();
  for (const token of ['wrong', '', 'two\nlines']) {
    await expect(new Admin(site.url, token).check()).rejects.toMatchObject({
      code: 'UNAUTHORIZED',
    });
  }
  await site.serve({ adminToken: undefined });
  await expect(site.admin.check()).rejects.toMatchObject({ code: 'READ_ONLY' });
  for (const Authorization of ['', 'Bearer undefined', `Bearer ${TOKEN}`]) {
    expect(await problemOf(send(site, 'PUT /a', 'b', { Authorization }))).toBe('403 READ_ONLY');
  }
  await expect(site.serve({ adminToken: '' })).rejects.toThrow(/token/);
});
