/** The sizes of a store's records, added up. */
import { entryBytes } from '../../protocol/rows.ts';

export class Sizes {
  count = 0;
  /** Of the entries, were each whole. */
  bytes = 0;
  squares = 0;
  /** How many values have each length. */
  readonly ofValues = new Map<number, number>();
  /** The id of the first record among those with the longest value. */
  longest: number | undefined;
  #largest = -1;

  add(id: number, keyBytes: number, valueBytes: number): void {
    const size = entryBytes(keyBytes, valueBytes);
    this.count++;
    this.bytes += size;
    this.squares += size * size;
    this.ofValues.set(valueBytes, (this.ofValues.get(valueBytes) ?? 0) + 1);
    if (valueBytes > this.#largest) [this.#largest, this.longest] = [valueBytes, id];
  }
}
