/** Streams a source's records into a draft. */
import { BlindfetchError, hasCode } from '../../protocol/errors.ts';
import { keyRulesFor } from '../../protocol/kinds/index.ts';
import { excerpt } from '../formats/faults.ts';
import { bytesRead } from '../formats/source.ts';
import { listOf, type SourceRecord } from '../formats/importer.ts';
import { Loader } from '../store/loader.ts';
import type { Sizes } from '../store/sizes.ts';
import type { Store } from '../store/store.ts';
import { checkStoredSize, encodeAlias } from '../store/values.ts';
import { begin, type OnStep } from '../util/steps.ts';
import type { ImportContext } from './context.ts';
import type { Forecast } from './forecast.ts';
import { Places } from './places.ts';
import type { ImportRequest } from './request.ts';

function add(loader: Loader, record: SourceRecord): void {
  try {
    if ('value' in record) loader.addValue(record.key, record.value);
    else if ('stored' in record) loader.addStored(record.key, checkStoredSize(record.stored));
    else loader.addStored(record.key, encodeAlias(record.target));
  } catch (error) {
    if (!hasCode(error, 'MESSAGE_TOO_LARGE')) throw error;
    const key = JSON.stringify(record.key.length > 80 ? `${record.key.slice(0, 80)}…` : record.key);
    throw new BlindfetchError(
      'IMPORT_FAILED',
      `${record.where}: for the key ${key}, ${error.message}. Shorten or split this record.`,
    );
  }
}

/** Announces the reading, and returns the listener that reports how much of the input is read. */
function beginReading(total: number | undefined, onStep: OnStep | undefined): () => void {
  const start = bytesRead();
  let done = -1;
  const report = (): void => {
    if (done === bytesRead() - start) return;
    done = bytesRead() - start;
    onStep?.({ label: 'Reading', done, total, unit: 'bytes' });
  };
  report();
  return report;
}

interface Reading {
  request: ImportRequest;
  context: ImportContext;
  inputBytes: number | undefined;
  forecast: Forecast;
}

interface Ingested {
  hasAliases: boolean;
  /** Unless a key was repeated. */
  sizes: Sizes | undefined;
}

export async function ingest(
  store: Store,
  records: AsyncIterable<SourceRecord | SourceRecord[]>,
  { request, context, inputBytes, forecast }: Reading,
): Promise<Ingested> {
  const [loader, report] = [new Loader(store), beginReading(inputBytes, request.onStep)];
  // Under `--keys`, two rows of one key may not look alike, so the first few are named.
  const places = request.keys === undefined ? undefined : new Places();
  try {
    for await (const some of records) {
      for (const record of listOf(some)) {
        add(loader, record);
        places?.add(record.where);
      }
      report();
      if (forecast.due) await forecast.judge(store, loader, keyRulesFor(request.kind), request);
    }
    begin('Sorting', request.onStep);
    const { count, first } = loader.finish();
    if (count > 0) context.count('duplicate keys (the last value is kept)', count);
    for (const { index, key } of places ? first : []) {
      context.warn(
        `${places?.at(index) ?? ''}: an earlier row has the key ${excerpt(key)} too; the last value is kept.`,
      );
    }
    return { hasAliases: loader.hasAliases, sizes: count > 0 ? undefined : loader.sizes };
  } finally {
    places?.close();
  }
}
