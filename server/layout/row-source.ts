import type { LayoutSpec } from '../../protocol/manifest.ts';
import { type Encoding, type Entry, placeOf, writeRow } from '../../protocol/rows.ts';
import type { RowSource } from '../engine/prepared-table.ts';
import type { Store } from '../store/store.ts';

type StoredEntry = [key: string, encoding: Encoding, part: number, more: number, bytes: Uint8Array];

const ENTRIES_OF_ROW = `
  SELECT key, encoding, part, start + length < length(value), substr(value, start + 1, length)
  FROM entries JOIN records ON id = record WHERE row = ?`;

export function entriesOfRow(store: Store, row: number): Entry[] {
  return store
    .sql<StoredEntry>(ENTRIES_OF_ROW)
    .raw()
    .all(row)
    .map(([key, encoding, part, more, bytes]) => ({
      key,
      encoding,
      part,
      more: more === 1,
      bytes,
    }));
}

/** The store's rows, as a scheme takes them. */
export function rowSource(store: Store, { id, rowBytes }: LayoutSpec): RowSource {
  return (firstRow, rows) => {
    for (let at = 0, row = firstRow; at < rows.length; at += rowBytes, row++) {
      writeRow(rows.subarray(at, at + rowBytes), placeOf(id, row), entriesOfRow(store, row));
    }
  };
}
