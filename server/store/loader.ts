/**
 * Fills a new draft with records: it appends them all, and only then sorts their keys, on disk.
 * Keys that come in order need no sorting and cannot repeat, so their index grows as they come.
 */
import { availableParallelism } from 'node:os';
import { Encoding } from '../../protocol/rows.ts';
import { BATCH_BYTES, CellWriter } from './cells.ts';
import { KEY_INDEX } from './format.ts';
import { Sizes } from './sizes.ts';
import type { Store, StoredValue } from './store.ts';
import { checkKeySize, encodeJson, MIN_DEFLATED_BYTES } from './values.ts';

/** Appending needs no cache, and SQLite sorts runs of this size, which the processor's cache holds. */
const CACHE_KIB = 2 << 10;
const MAX_SORT_THREADS = 8;
const NAMED_REPEATS = 5;

/** OR FAIL spares SQLite a journal for each statement. A draft that fails is thrown away. */
const APPEND =
  'INSERT OR FAIL INTO records (key, encoding, value) SELECT a, b, c FROM rows_in(?, 3)';

/** A key keeps its first place, and takes its last value. */
const MERGE_REPEATS = `
  CREATE TEMP TABLE repeats AS
    SELECT key, min(id) AS first, max(id) AS last FROM records GROUP BY key HAVING count(*) > 1;
  UPDATE records SET (encoding, value) = (SELECT encoding, value FROM records WHERE id = last)
    FROM repeats WHERE id = first`;
const REPEATS = 'FROM repeats CROSS JOIN records USING (key) WHERE id > first';
const FIRST_REPEATS = `SELECT id - 1 AS "index", key ${REPEATS} ORDER BY id LIMIT ${NAMED_REPEATS}`;
const DROP_REPEATS = `DELETE FROM records WHERE id IN (SELECT id ${REPEATS})`;

/** The records whose key an earlier one had. */
export interface Repeats {
  count: number;
  /** `index` counts all records that were added, from 0. */
  first: { index: number; key: string }[];
}

/** Its methods throw `MESSAGE_TOO_LARGE`, after which the draft is of no use. */
export class Loader {
  hasAliases = false;
  /** Of all that was added. The records' ids count from 1. */
  readonly sizes = new Sizes();
  readonly #store: Store;
  readonly #usualCache: number;
  readonly #cells = new CellWriter();
  #isInOrder = true;
  #lastKey: string | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.#usualCache = Number(store.db.pragma('cache_size'));
    store.db.exec(`PRAGMA cache_size = -${CACHE_KIB}`);
  }

  addStored(key: string, { encoding, value }: StoredValue): void {
    this.hasAliases ||= encoding === Encoding.alias;
    this.sizes.add(this.sizes.count + 1, this.#start(key, encoding), value.length);
    this.#cells.blob(value);
  }

  addValue(key: string, value: unknown): void {
    const json = JSON.stringify(value);
    if (3 * json.length >= MIN_DEFLATED_BYTES && Buffer.byteLength(json) >= MIN_DEFLATED_BYTES) {
      this.addStored(key, encodeJson(json));
      return;
    }
    const keyBytes = this.#start(key, Encoding.json);
    this.sizes.add(this.sizes.count + 1, keyBytes, this.#cells.text(json, true));
  }

  /** Puts what has been added into the store's `records`, repeated keys and all. */
  flush(): void {
    if (this.#cells.size > 0) this.#store.sql(APPEND).run(this.#cells.take());
  }

  finish(): Repeats {
    this.flush();
    const { db } = this.#store;
    if (this.#isInOrder) {
      db.exec(`PRAGMA cache_size = ${this.#usualCache}`);
      return { count: 0, first: [] };
    }
    const threads = Math.min(availableParallelism(), MAX_SORT_THREADS);
    db.exec(`PRAGMA threads = ${threads}; ${KEY_INDEX.replace('UNIQUE ', '')};
      PRAGMA cache_size = ${this.#usualCache}; ${MERGE_REPEATS}`);
    const first = db.prepare<Repeats['first'][0]>(FIRST_REPEATS).all();
    const count = db.prepare(DROP_REPEATS).run().changes;
    // A unique index is the same on disk, and making one anew would sort every key again.
    db.exec('DROP TABLE repeats; PRAGMA writable_schema = ON');
    db.prepare("UPDATE sqlite_schema SET sql = ? WHERE name = 'keys'").run(KEY_INDEX);
    db.exec('PRAGMA writable_schema = RESET');
    return { count, first };
  }

  /** Returns the key's length in UTF-8. */
  #start(key: string, encoding: Encoding): number {
    checkKeySize(key);
    if (this.#isInOrder) this.#followOrder(key);
    if (this.#cells.size >= BATCH_BYTES) this.flush();
    const keyBytes = this.#cells.text(key);
    this.#cells.number(encoding);
    return keyBytes;
  }

  /** Each half of a pair that stands alone is stored as U+FFFD, so two such keys may become one. */
  #followOrder(key: string): void {
    this.#isInOrder = key.isWellFormed() && (this.#lastKey === undefined || key > this.#lastKey);
    this.#lastKey = key;
    if (!this.#isInOrder) this.#store.db.exec('DROP INDEX keys');
  }
}
