/** The store's rows, as schemes take them. */
import { createHash } from 'node:crypto';
import { fromUtf8, viewOf } from '../../../protocol/bytes.ts';
import { type CompactEntry, packValue } from '../../../protocol/compact.ts';
import { fingerprintOf } from '../../../protocol/key-hash.ts';
import { contentOf } from '../../../protocol/layout.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { LayoutSpec } from '../../../protocol/manifest.ts';
import { Encoding, type Entry, placeOf, writeRow } from '../../../protocol/rows.ts';
import { TAG_BYTES } from '../../../protocol/whole-table.ts';
import type { RowSource } from '../../engine/rows.ts';
import type { Store } from '../store.ts';
import { entriesOf } from './entries.ts';
import { runsWithin } from './runs.ts';

export function rowsHolding(
  layout: LayoutSpec,
  entriesIn: (row: number) => (Entry | CompactEntry)[],
): RowSource {
  const { salt, rowBytes } = layout;
  return (firstRow, rows) => {
    rows.fill(0);
    for (let at = 0, row = firstRow; at < rows.length; at += rowBytes, row++) {
      const content = contentOf(layout, rows.subarray(at, at + rowBytes));
      writeRow(content, placeOf(salt, BigInt(row)), entriesIn(row), createHash('sha256'));
    }
  };
}

export function numberedRowSource(store: Store, layout: LayoutSpec): RowSource {
  const { salt, shapes } = layout;
  const saltBytes = Buffer.from(salt, 'hex');
  const compacted = (entry: Entry): Entry | CompactEntry => {
    const { key, encoding, part, more, bytes } = entry;
    const isWhole = encoding === Encoding.json && part === 0 && !more;
    const isShort = isWhole && bytes.length <= LIMITS.shapedBytes;
    const packed = shapes && isShort && packValue(shapes, fromUtf8(bytes));
    return packed ? { ...packed, fingerprint: fingerprintOf(saltBytes, key) } : entry;
  };
  return rowsHolding(layout, (row) => entriesOf(store, row).map(compacted));
}

/** Each row is a digest, then its share of the run's bytes. Rows outside any run are zero. */
export function runRowSource(store: Store, { salt, rowBytes }: LayoutSpec): RowSource {
  const stride = TAG_BYTES + rowBytes;
  return (firstRow, rows) => {
    const end = firstRow + rows.length / stride;
    const view = viewOf(rows.fill(0));
    for (const { row, length, digest } of runsWithin(store, firstRow, end)) {
      const sealed = Buffer.allocUnsafe(length * rowBytes);
      const place = placeOf(salt, BigInt.asUintN(64, digest));
      writeRow(sealed, place, entriesOf(store, digest), createHash('sha256'));
      for (let i = Math.max(0, firstRow - row); i < Math.min(length, end - row); i++) {
        const at = (row + i - firstRow) * stride;
        view.setBigInt64(at, digest, true);
        sealed.copy(rows, at + TAG_BYTES, i * rowBytes, (i + 1) * rowBytes);
      }
    }
  };
}
