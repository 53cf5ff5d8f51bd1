/** Separator hashing, from the server's side: finds a separator for each row. */
import { MAX_PROBES, OPEN_ROW, probeRow, probeSignature } from '../../protocol/layout.ts';

/** Entries as columns of numbers, since there may be tens of millions. */
export interface Items {
  low: Uint32Array;
  high: Uint32Array;
  size: Uint32Array;
}

export interface Placement {
  separators: Uint8Array;
  /** The row of each item. */
  rowOf: Uint32Array;
}

const NONE = -1;
/** Placements that work move few items. Past this many moves each, the rows are too full. */
const MOVES_PER_ITEM = 6;

/** Puts each item in a row of `capacity` bytes. Undefined where they do not fit `rows` rows. */
export function place(items: Items, rows: number, capacity: number): Placement | undefined {
  const count = items.size.length;
  const separators = new Uint8Array(rows).fill(OPEN_ROW);
  const used = new Float64Array(rows);
  // Each row is a linked list of items.
  const first = new Int32Array(rows).fill(NONE);
  const next = new Int32Array(count);
  const rowOf = new Uint32Array(count);
  const probes = new Uint8Array(count);
  const signatures = new Uint8Array(count);
  let overfull = new Set<number>();

  const link = (item: number, row: number): void => {
    next[item] = first[row] ?? NONE;
    first[row] = item;
    used[row] = (used[row] ?? 0) + (items.size[item] ?? 0);
    if (used[row] > capacity) overfull.add(row);
  };

  const insert = (item: number): boolean => {
    const low = items.low[item] ?? 0;
    const high = items.high[item] ?? 0;
    for (let probe = probes[item] ?? 0; probe < MAX_PROBES; probe++) {
      const row = probeRow(low, high, probe, rows);
      const signature = probeSignature(low, high, probe);
      if (signature >= (separators[row] ?? 0)) continue;
      probes[item] = probe;
      signatures[item] = signature;
      rowOf[item] = row;
      link(item, row);
      return true;
    }
    return false;
  };

  /** Lowers the row's separator until it fits, and adds the items turned away to `moved`. */
  const trim = (row: number, moved: number[]): void => {
    const members: number[] = [];
    for (let item = first[row] ?? NONE; item !== NONE; item = next[item] ?? NONE)
      members.push(item);
    const bytes = new Float64Array(OPEN_ROW);
    for (const item of members) {
      const signature = signatures[item] ?? 0;
      bytes[signature] = (bytes[signature] ?? 0) + (items.size[item] ?? 0);
    }
    let kept = 0;
    const separator = bytes.findIndex((size) => (kept += size) > capacity);
    separators[row] = separator;
    first[row] = NONE;
    used[row] = 0;
    for (const item of members) {
      if ((signatures[item] ?? 0) < separator) link(item, row);
      else moved.push(item);
    }
  };

  for (let item = 0; item < count; item++) insert(item);
  for (let moves = 0; overfull.size > 0;) {
    const moved: number[] = [];
    for (const row of overfull) trim(row, moved);
    overfull = new Set();
    moves += moved.length;
    if (moves > MOVES_PER_ITEM * count || !moved.every(insert)) return undefined;
  }
  return { separators, rowOf };
}
