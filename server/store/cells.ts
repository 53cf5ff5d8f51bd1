/**
 * Many values in one buffer, since a call into SQLite costs more than the row that it moves. A cell
 * is a 32-bit head, `length << 2 | type`, and then that many bytes. A number is whole, and is held
 * as a double. wasm-core/bindings/sqlite_cells.cpp is SQLite's side.
 */
import type { Database } from './sqlite.ts';
import type { Store } from './store.ts';

export type Cell = null | number | string | Uint8Array;

const [NULL, NUMBER, TEXT, BLOB] = [0, 1, 2, 3];
const HEAD_BYTES = 4;
const NUMBER_BYTES = 8;
/** A batch of about this size takes a few milliseconds, and stays in the processor's cache. */
export const BATCH_BYTES = 1 << 18;
/** Up to this length, a loop copies text faster than a call into Node does. */
const SHORT_TEXT = 28;

export class CellWriter {
  size = 0;
  #bytes = Buffer.allocUnsafeSlow(2 * BATCH_BYTES);
  #view = new DataView(this.#bytes.buffer);

  add(cell: Cell): void {
    if (typeof cell === 'string') this.text(cell);
    else if (typeof cell === 'number') this.number(cell);
    else if (cell) this.blob(cell);
    else {
      this.#reserve(0);
      this.#end(NULL, 0);
    }
  }

  number(number: number): void {
    const start = this.#reserve(NUMBER_BYTES);
    this.#view.setFloat64(start, number, true);
    this.#end(NUMBER, NUMBER_BYTES);
  }

  /** Returns its length in UTF-8. With `asBlob`, SQLite takes it for bytes. */
  text(text: string, asBlob = false): number {
    const start = this.#reserve(3 * text.length);
    const bytes = this.#bytes;
    let units = text.length > SHORT_TEXT ? 0x80 : 0;
    for (let i = 0; i < text.length && units < 0x80; i++) {
      units |= bytes[start + i] = text.charCodeAt(i);
    }
    return this.#end(asBlob ? BLOB : TEXT, units < 0x80 ? text.length : bytes.write(text, start));
  }

  blob(bytes: Uint8Array): void {
    const start = this.#reserve(bytes.length);
    this.#bytes.set(bytes, start);
    this.#end(BLOB, bytes.length);
  }

  /** The cells so far, which are valid until the next is written. */
  take(): Uint8Array {
    const cells = this.#bytes.subarray(0, this.size);
    this.size = 0;
    return cells;
  }

  #reserve(length: number): number {
    const start = this.size + HEAD_BYTES;
    if (start + length <= this.#bytes.length) return start;
    const larger = Buffer.allocUnsafeSlow(start + length + BATCH_BYTES);
    this.#bytes.copy(larger, 0, 0, this.size);
    [this.#bytes, this.#view] = [larger, new DataView(larger.buffer)];
    return start;
  }

  #end(type: number, length: number): number {
    this.#view.setUint32(this.size, (length << 2) | type, true);
    this.size += HEAD_BYTES + length;
    return length;
  }
}

export class CellReader {
  #at = 0;
  readonly #bytes: Buffer;
  readonly #view: DataView;

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.#bytes = Buffer.from(buffer, byteOffset, length);
    this.#view = new DataView(buffer, byteOffset, length);
  }

  get done(): boolean {
    return this.#at >= this.#bytes.length;
  }

  next(): Cell {
    const type = this.#view.getUint8(this.#at) & 3;
    if (type === NUMBER) return this.number();
    if (type === TEXT) return this.text();
    const length = this.skip();
    return type === BLOB ? this.#bytes.subarray(this.#at - length, this.#at) : null;
  }

  /** Passes a cell, and returns its length. */
  skip(): number {
    const length = this.#view.getUint32(this.#at, true) >>> 2;
    this.#at += HEAD_BYTES + length;
    return length;
  }

  number(): number {
    this.skip();
    return this.#view.getFloat64(this.#at - NUMBER_BYTES, true);
  }

  text(): string {
    const length = this.skip();
    return this.#bytes.toString('utf8', this.#at - length, this.#at);
  }
}

/**
 * `query` gives the rows whose first column is above its one parameter, in that order. The database
 * is free for other statements between any two batches.
 */
function* batchesOf(db: Database, query: string): Generator<Uint8Array, void> {
  const next = db.prepare<Uint8Array | null>('SELECT cells_of(?, CAST(? AS INTEGER), ?)').pluck();
  for (let found = next.get(query, -1, BATCH_BYTES); found;) {
    const end = found.length - NUMBER_BYTES;
    yield found.subarray(0, end);
    const last = new DataView(found.buffer, found.byteOffset).getFloat64(end, true);
    found = next.get(query, last, BATCH_BYTES);
  }
}

/** The `width` columns that follow the first, of such a query. */
export function* rowsOf<Row extends Cell[]>(
  db: Database,
  query: string,
  width: number,
): Generator<Row, void> {
  for (const batch of batchesOf(db, query)) {
    for (const cells = new CellReader(batch); !cells.done;) {
      const row: Cell[] = [];
      for (cells.skip(); row.length < width;) row.push(cells.next());
      yield row as Row;
    }
  }
}

export const everyRecord = (columns: string): string =>
  `SELECT id, ${columns} FROM records WHERE id > ? ORDER BY id`;

/** Each record's id and `columns`. */
export function recordCells({ db }: Store, columns: string): Generator<Uint8Array, void> {
  return batchesOf(db, everyRecord(columns));
}
