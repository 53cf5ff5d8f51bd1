/** The rows of protocol/alias-table.ts. They follow from the store's entries, so none is stored. */
import { aliasLayoutOf } from '../../../protocol/alias-table.ts';
import type { LayoutSpec } from '../../../protocol/manifest.ts';
import { Encoding, type Entry, entryBytes, ROW_CHECKSUM_BYTES } from '../../../protocol/rows.ts';
import type { RowSource } from '../../engine/rows.ts';
import { Pace } from '../../util/pace.ts';
import { withPaths } from '../paths.ts';
import type { Store } from '../store.ts';
import { capacityOf } from './row-sizing.ts';
import { rowsHolding } from './row-source.ts';

/** The fullest row may grow by this factor before the table is built again. */
const ROOM = { imported: 1.2, grown: 1.5 };

const KEYS_OF_ROW = `
  SELECT key, iif(encoding = ${Encoding.alias}, value, NULL)
  FROM entries JOIN records ON id = record WHERE row = ? AND part = 0 ORDER BY record`;
const NO_VALUE = new Uint8Array();

/** A record's key is there too, since it must win over an alias that only folds to the same. */
function keysOf(store: Store, row: number): Entry[] {
  return store
    .sql<[key: string, target: Uint8Array | null]>(KEYS_OF_ROW)
    .raw()
    .all(row)
    .map(([key, target]) => ({
      key,
      encoding: target ? Encoding.alias : Encoding.json,
      part: 0,
      more: false,
      bytes: target ?? NO_VALUE,
    }));
}

/** The most bytes that the entries of one of these rows take. */
async function fullest(store: Store, rows: Iterable<number>): Promise<number> {
  const pace = new Pace();
  let most = 0;
  for (const row of rows) {
    let sum = 0;
    for (const { key, bytes } of keysOf(store, row))
      sum += entryBytes(Buffer.byteLength(key), bytes.length);
    most = Math.max(most, sum);
    if (pace.due) await pace.rest();
  }
  return most;
}

/** The width that an alias table would have, for the entries as they are placed. */
export async function aliasRowBytes(
  store: Store,
  { rows, reserved = 0 }: Pick<LayoutSpec, 'rows' | 'reserved'>,
  { rowUnit, grown }: { rowUnit: number; grown: boolean },
): Promise<number> {
  const most = await fullest(store, Array<undefined>(rows).keys());
  const bytes = ROW_CHECKSUM_BYTES + reserved + most * ROOM[grown ? 'grown' : 'imported'];
  return Math.ceil(bytes / rowUnit) * rowUnit;
}

/** Whether any alias table still has room for these rows. */
export async function aliasRowsFit(store: Store, layout: LayoutSpec, rows: Iterable<number>) {
  const narrow = aliasLayoutOf(layout);
  return !narrow || (await fullest(store, rows)) <= capacityOf(narrow);
}

/** `narrow` is the alias table's own layout. */
export function aliasRowSource(store: Store, narrow: LayoutSpec): RowSource {
  const source = rowsHolding(narrow, (row) => keysOf(store, row));
  return withPaths(store, narrow, source, 'aliases');
}
