/** Streams a source's records into a draft. */
import { BlindfetchError, hasCode } from '../../protocol/errors.ts';
import type { SourceRecord } from '../importers/types.ts';
import type { Store } from '../store/store.ts';
import { checkKeySize, encodeAlias, encodeValue } from '../store/values.ts';

const PROGRESS_EVERY = 100_000;

function put(store: Store, record: SourceRecord): boolean {
  try {
    checkKeySize(record.key);
    return store.put(
      record.key,
      'target' in record ? encodeAlias(record.target) : encodeValue(record.value),
    );
  } catch (error) {
    if (!hasCode(error, 'MESSAGE_TOO_LARGE')) throw error;
    const key = JSON.stringify(record.key.length > 80 ? `${record.key.slice(0, 80)}…` : record.key);
    throw new BlindfetchError(
      'IMPORT_FAILED',
      `${record.where}: for the key ${key}, ${error.message}. Shorten or split this record.`,
    );
  }
}

export async function ingest(
  store: Store,
  records: AsyncIterable<SourceRecord>,
  count: (label: string) => void,
  progress: (line: string) => void,
): Promise<void> {
  let read = 0;
  for await (const record of records) {
    if (!put(store, record)) count('duplicate keys (the last value is kept)');
    if (++read % PROGRESS_EVERY === 0) progress(`Read ${read.toLocaleString('en')} records`);
  }
}
