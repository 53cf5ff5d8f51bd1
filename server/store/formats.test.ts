/** Stores as each released format has them. Where this fails, change the code and not the stores. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { ABSENT, found, Site } from '../test/site.ts';
import { storedRecords } from '../test/stored.ts';
import { HASH, SAMPLES } from './test/samples.ts';

const KEPT = join(import.meta.dirname, 'test');

it.each(readdirSync(KEPT).filter((name) => name.startsWith('format-')))(
  'serves and writes to %s',
  async (format) => {
    const site = new Site();
    const unpack = (sample: string, folder: string) => {
      mkdirSync(folder, { recursive: true });
      writeFileSync(
        join(folder, '1.sqlite'),
        gunzipSync(readFileSync(join(KEPT, format, `${sample}.sqlite.gz`))),
      );
    };
    // Pantheon's lookups take seconds, so its rows are read directly.
    unpack('keyed', join(site.folder, 'demo'));
    expect(storedRecords(site.folder)).toEqual(new Map([['007', 'bolt']]));

    for (const name of Object.keys(SAMPLES))
      if (name !== 'keyed') unpack(name, join(site.data, name));
    await site.serve();
    const open = (name: string) => site.connect(site.url, name);
    await site.admin.put('parts', 'new', 'washer');
    expect(await (await open('parts')).getMany(['007', 'long', 'new', '7'], { padTo: 4 })).toEqual([
      ...['bolt', 'nut '.repeat(50), 'washer'].map(found),
      ABSENT,
    ]);
    const wiki = await open('wiki');
    expect(await wiki.get('cha')).toMatchObject(found({ title: 'Tea', text: 'A drink.' }));
    expect(await wiki.search('drink')).toMatchObject([{ title: 'Tea' }]);
    await site.admin.put('zone', 'a.example', { type: 'A', data: '192.0.2.2' });
    expect(await (await open('zone')).get('b.example')).toMatchObject(
      found([{ type: 'CNAME' }, { data: '192.0.2.2' }]),
    );
    expect(await (await open('filter')).get(HASH)).toMatchObject({ found: true });
    expect(await text((await open('files')).stream('input'))).toBe('A file.');
  },
);
