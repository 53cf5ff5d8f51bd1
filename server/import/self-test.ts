import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { loadModule } from '../../client/load-node.ts';
import { Session } from '../../client/session.ts';
import { fromUtf8 } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { Encoding } from '../../protocol/rows.ts';
import { Engine } from '../engine/engine.ts';
import { KeyCache } from '../engine/key-cache.ts';
import { LiveDataset, prepareEpoch } from '../live-dataset.ts';
import type { Store } from '../store/store.ts';
import { decodeStored } from '../store/values.ts';

/** The first record, the last, the longest and one at random. */
function sampleKeys(store: Store): Set<string> {
  const key = (rest: string, ...values: number[]): string | undefined =>
    store
      .sql<string>(`SELECT key FROM records ${rest} LIMIT 1`)
      .pluck()
      .get(...values);
  const keys = [
    key('ORDER BY id'),
    key('ORDER BY id DESC'),
    key('ORDER BY length(value) DESC'),
    key('WHERE id > ? ORDER BY id', randomInt(store.count() + 1)),
  ];
  return new Set(keys.filter((found) => found !== undefined));
}

function expectedValue(store: Store, key: string): unknown {
  const record = store.get(key);
  if (record?.encoding === Encoding.alias) return expectedValue(store, fromUtf8(record.value));
  return record && decodeStored(record);
}

/** Prepares the table, and looks sampled records up through the WASM client. */
export async function selfTest(store: Store): Promise<void> {
  const engine = new Engine();
  const epoch = await prepareEpoch(store, store.manifest, engine);
  const dataset = new LiveDataset(epoch, engine, new KeyCache());
  try {
    const session = await Session.open(loadModule(), {
      manifest: () => Promise.resolve(dataset.manifest),
      uploadKeys: async (message) => {
        await dataset.uploadKeys(message);
      },
      query: (message) => dataset.query(message),
    });
    for (const key of sampleKeys(store)) {
      const expected = { found: true, value: expectedValue(store, key) };
      if (isDeepStrictEqual(await session.get(key), expected)) continue;
      throw new BlindfetchError(
        'IMPORT_FAILED',
        `The self-test got a wrong result for ${JSON.stringify(key)}. This is a fault in Blindfetch.`,
      );
    }
    await session.close();
  } finally {
    dataset.retire();
  }
}
