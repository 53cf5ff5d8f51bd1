/** JetStream's contents as each released format has them. Where this fails, change the code. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ABSENT, found, Site } from '../test/site.ts';
import { pack, unpack } from './encoding.ts';
import { JOURNAL_FORMAT } from './entries.ts';
import { cutOf, type Kept } from './test/kept.ts';
import { Rig } from './test/rig.ts';

const KEPT = join(import.meta.dirname, 'test');

test.each(readdirSync(KEPT).filter((name) => name.startsWith('format-')))(
  'serves and writes to %s, and refuses a newer one',
  async (file) => {
    const { messages, cuts } = unpack(gunzipSync(readFileSync(join(KEPT, file)))) as Kept;
    for (const { spec, cut } of cuts) expect(cutOf(spec), spec.scheme).toEqual(cut);

    const [rig, site] = [await Rig.start(), new Site()];
    const { js } = (await rig.worker()).cluster.nats;
    for (const { subject, data } of messages) await js.publish(subject, data);
    await rig.coordinator(site);
    await site.admin.put('demo', 'later', 'screw');
    const results = await (
      await site.connect()
    ).getMany(['kept', 'new', 'later', 'gone'], { padTo: 4 });
    expect(results).toEqual([...['bolt', 'washer', 'screw'].map(found), ABSENT]);

    await js.publish('blindfetch.journal.demo', pack({ format: JOURNAL_FORMAT + 1 }));
    await expect(rig.worker()).rejects.toMatchObject({ code: 'UNSUPPORTED' });
  },
);
