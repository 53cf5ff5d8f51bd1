/** Gives every record of a store its rows. */
import { randomBytes } from 'node:crypto';
import type { KeyRules } from '../../protocol/kinds/types.ts';
import { hashKey } from '../../protocol/layout.ts';
import type { LayoutSpec } from '../../protocol/manifest.ts';
import { Encoding, entryBytes } from '../../protocol/rows.ts';
import type { Store } from '../store/store.ts';
import { arrange, choosePartBytes } from './sizing.ts';

type RecordSize = [id: number, key: string, encoding: Encoding, bytes: number];

function recordSizes(store: Store): IterableIterator<RecordSize> {
  const query = 'SELECT id, key, encoding, length(value) FROM records ORDER BY id';
  return store.sql<RecordSize>(query).raw().iterate();
}

/** The items' numbers, sorted by row. */
function byRow(rowOf: Uint32Array, rows: number): Uint32Array {
  const starts = new Uint32Array(rows + 1);
  for (const row of rowOf) starts[row + 1] = (starts[row + 1] ?? 0) + 1;
  for (let row = 0; row < rows; row++)
    starts[row + 1] = (starts[row + 1] ?? 0) + (starts[row] ?? 0);
  const order = new Uint32Array(rowOf.length);
  rowOf.forEach((row, item) => {
    const at = starts[row] ?? 0;
    order[at] = item;
    starts[row] = at + 1;
  });
  return order;
}

/** Fills the store's `entries` table, under a fresh salt. It takes about 40 bytes per record. */
export function buildLayout(
  store: Store,
  rules: KeyRules,
  { rowUnit, indirect }: { rowUnit: number; indirect: boolean },
): LayoutSpec {
  const sizes = Uint32Array.from(
    store.sql<number>('SELECT length(value) FROM records').pluck().iterate(),
  );
  const partBytes = choosePartBytes(sizes, rowUnit);
  const most = sizes.reduce((sum, size) => sum + Math.max(1, Math.ceil(size / partBytes)), 0);
  const column = (): Uint32Array => new Uint32Array(most);
  const [low, high, size, record, length] = [column(), column(), column(), column(), column()];
  const partOf = new Uint8Array(most);

  const salt = randomBytes(16);
  let count = 0;
  let parts = 1;
  for (const [id, key, encoding, bytes] of recordSizes(store)) {
    // An alias is read in a round that fetches one row, so it is never split.
    const step = encoding === Encoding.alias ? Infinity : partBytes;
    for (let part = 0, left = bytes; part === 0 || left > 0; part++, left -= step, count++) {
      ({ low: low[count], high: high[count] } = hashKey(salt, rules, key, part));
      length[count] = Math.min(left, step);
      size[count] = entryBytes(Buffer.byteLength(key), Math.min(left, step));
      record[count] = id;
      partOf[count] = part;
      parts = Math.max(parts, part + 1);
    }
  }

  const items = { low, high, size: size.subarray(0, count) };
  const { rows, rowBytes, separators, rowOf } = arrange(items, rowUnit);
  store.db.exec('DELETE FROM entries');
  const insert = store.sql('INSERT INTO entries VALUES (?, ?, ?, ?, ?)');
  for (const item of byRow(rowOf, rows)) {
    const part = partOf[item] ?? 0;
    insert.run(rowOf[item], record[item], part, part * partBytes, length[item]);
  }
  return {
    id: randomBytes(16).toString('hex'),
    salt: salt.toString('hex'),
    rows,
    rowBytes,
    parts,
    indirect,
    separators: Buffer.from(separators).toString('base64'),
  };
}
