/** The benchmark's data. A record is made again from its number, so that none need be kept. */
import { randomInt } from 'node:crypto';
import { viewOf } from '../../protocol/bytes.ts';
import { mix } from '../../protocol/key-hash.ts';
import { costsOf, type TableSpec } from '../engine/schemes.ts';

export class RandomRecords {
  private readonly seed = randomInt(2 ** 32);
  private readonly count: number;
  private readonly rowBytes: number;
  private readonly tagBytes: number;
  /** The rows that each record takes. */
  private readonly run: number;

  constructor(table: TableSpec, count: number, size: number) {
    this.count = count;
    this.rowBytes = table.rowBytes;
    this.tagBytes = costsOf(table).tagBytes;
    this.run = Math.ceil(size / table.rowBytes);
  }

  /** A row's number or, for a keyed scheme, a digest that is not zero. */
  selector(record: number): bigint {
    if (this.tagBytes === 0) return BigInt(record);
    return (BigInt(mix(record + 1)) << 32n) | BigInt(mix(record + this.seed));
  }

  /** What a lookup of the record must return. */
  expected(record: number): Uint8Array {
    const bytes = new Uint8Array(this.run * this.rowBytes);
    this.fill(record * bytes.length, bytes);
    return bytes;
  }

  readonly writeRows = (firstRow: number, rows: Uint8Array): void => {
    const { rowBytes, tagBytes } = this;
    if (tagBytes === 0) {
      this.fill(firstRow * rowBytes, rows);
      return;
    }
    const view = viewOf(rows);
    for (let at = 0, row = firstRow; at < rows.length; at += tagBytes + rowBytes, row++) {
      const record = Math.floor(row / this.run);
      view.setBigUint64(at, record < this.count ? this.selector(record) : 0n, true);
      this.fill(row * rowBytes, rows.subarray(at + tagBytes, at + tagBytes + rowBytes));
    }
  };

  /** Bytes of one endless random string, from `offset` on. */
  private fill(offset: number, out: Uint8Array): void {
    const view = viewOf(out);
    const word = (index: number): number =>
      mix(mix(index) + this.seed + Math.floor(index / 2 ** 32));
    for (let at = 0; at < out.length;) {
      const skipped = (offset + at) % 4;
      let index = (offset + at - skipped) / 4;
      if (skipped !== 0 || out.length - at < 4) out[at++] = word(index) >>> (8 * skipped);
      else for (; at + 4 <= out.length; at += 4) view.setUint32(at, word(index++), true);
    }
  }
}
