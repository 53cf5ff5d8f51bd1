/** One dataset's SQLite file: its records, which are the truth, and where they are placed. */
import { existsSync } from 'node:fs';
import Database from 'better-sqlite3';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import { type Manifest, parseManifest } from '../../protocol/manifest.ts';
import type { Encoding } from '../../protocol/rows.ts';
import { sqliteCode } from './faults.ts';

const APPLICATION_ID = 0x424c4654; // "BLFT"
const FORMAT_VERSION = 1;
const READ_PATIENCE_MS = 5000;
export const LOCK_PATIENCE_MS = 60_000;
/** The pause between tries for a write lock. */
export const LOCK_RETRY_MS = 10;

const SCHEMA = `
  CREATE TABLE manifest (one INTEGER PRIMARY KEY CHECK (one = 1), json TEXT NOT NULL) STRICT;
  CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    encoding INTEGER NOT NULL,
    -- The key that this one is an alias of, whether the value names that key or copies its value.
    target TEXT,
    value BLOB NOT NULL
  ) STRICT;
  CREATE INDEX aliases ON records (target) WHERE target NOT NULL;
  -- Bytes [start, start + length) of a record's value are its part number "part", in "row":
  -- a row's number or, for a keyed scheme, a digest.
  CREATE TABLE entries (
    row INTEGER NOT NULL,
    record INTEGER NOT NULL,
    part INTEGER NOT NULL,
    start INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (row, record, part)
  ) STRICT, WITHOUT ROWID;
  -- For a keyed scheme: rows [row, row + length) hold this digest's entries, or none.
  CREATE TABLE runs (row INTEGER PRIMARY KEY, length INTEGER NOT NULL, digest INTEGER UNIQUE) STRICT;
  CREATE INDEX gaps ON runs (length) WHERE digest IS NULL;
`;

export interface StoredValue {
  encoding: Encoding;
  value: Uint8Array;
}

function checkFormat(db: Database.Database): void {
  if (db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
    throw new Error('it is not a Blindfetch dataset');
  }
  const version = Number(db.pragma('user_version', { simple: true }));
  if (version === FORMAT_VERSION) return;
  throw new BlindfetchError(
    'UNSUPPORTED',
    `${db.name} has format version ${version}, and this release reads version ` +
      `${FORMAT_VERSION}. Upgrade Blindfetch; the file is untouched.`,
  );
}

export class Store {
  readonly db: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  private durable = false;

  private constructor(db: Database.Database) {
    this.db = db;
  }

  /** A draft needs no journal: nothing reads it until it is whole and flushed. */
  static createDraft(path: string): Store {
    const db = new Database(path).unsafeMode(true);
    db.pragma('journal_mode = OFF');
    db.pragma('synchronous = OFF');
    db.pragma('cache_size = -131072');
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${FORMAT_VERSION}`);
    db.exec(SCHEMA);
    return new Store(db);
  }

  /** Opening changes nothing, and works on a read-only disk. */
  static open(path: string): Store {
    let db: Database.Database | undefined;
    try {
      const options = { fileMustExist: true, timeout: READ_PATIENCE_MS };
      if (existsSync(`${path}-wal`)) {
        // Closing a connection that may write would move the log into a file that is refused.
        db = new Database(path, { ...options, readonly: true });
        checkFormat(db);
        db.close();
      }
      db = new Database(path, options);
      checkFormat(db);
      return new Store(db);
    } catch (error) {
      db?.close();
      if (error instanceof BlindfetchError) throw error;
      throw new BlindfetchError(
        'STORE_UNREADABLE',
        `${path} cannot be opened (${messageOf(error)}). Restore it, or import the data again.`,
      );
    }
  }

  /** A prepared statement, kept for the next use of the same text. */
  sql<Row = unknown>(text: string): Database.Statement<unknown[], Row> {
    const statement = this.statements.get(text) ?? this.db.prepare(text);
    this.statements.set(text, statement);
    return statement as Database.Statement<unknown[], Row>;
  }

  get manifest(): Manifest {
    const row = this.sql<{ json: string }>('SELECT json FROM manifest').get();
    return parseManifest(JSON.parse(row?.json ?? 'null'));
  }

  set manifest(manifest: Manifest) {
    this.sql(
      'INSERT INTO manifest VALUES (1, ?) ON CONFLICT DO UPDATE SET json = excluded.json',
    ).run(JSON.stringify(manifest));
  }

  get epoch(): number {
    return this.sql<number>("SELECT json ->> 'epoch' FROM manifest").pluck().get() ?? 0;
  }

  /** Makes each commit survive a crash and leave readers alone. False while the file is busy. */
  tryDurable(): boolean {
    this.durable ||= this.unlessBusy(`
      PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
      PRAGMA journal_size_limit = ${64 << 20}; PRAGMA cache_size = -65536`);
    return this.durable;
  }

  /** Begins a write transaction. False while another connection has one. */
  tryLock(): boolean {
    return this.unlessBusy('BEGIN IMMEDIATE');
  }

  /** Ends the transaction, unless a failure has already. */
  rollBack(): void {
    if (this.db.inTransaction) this.db.exec('ROLLBACK');
  }

  idOf(key: string): number | undefined {
    return this.sql<number>('SELECT id FROM records WHERE key = ?').pluck().get(key);
  }

  aliasesOf(target: string): { key: string; encoding: Encoding }[] {
    const query = 'SELECT key, encoding FROM records WHERE target = ?';
    return this.sql<{ key: string; encoding: Encoding }>(query).all(target);
  }

  get(key: string): StoredValue | undefined {
    return this.sql<StoredValue>('SELECT encoding, value FROM records WHERE key = ?').get(key);
  }

  /** Returns whether the key is new. */
  put(key: string, { encoding, value }: StoredValue, target: string | null = null): boolean {
    const fields = [encoding, target, value, key];
    const insert =
      'INSERT OR IGNORE INTO records (encoding, target, value, key) VALUES (?, ?, ?, ?)';
    if (this.sql(insert).run(fields).changes === 1) return true;
    this.sql('UPDATE records SET encoding = ?, target = ?, value = ? WHERE key = ?').run(fields);
    return false;
  }

  delete(key: string): void {
    this.sql('DELETE FROM records WHERE key = ?').run(key);
  }

  count(): number {
    return this.sql<number>('SELECT count(*) FROM records').pluck().get() ?? 0;
  }

  close(): void {
    this.db.close();
  }

  /** SQLite's own waiting would hold up the event loop. */
  private unlessBusy(statements: string): boolean {
    try {
      this.db.exec(`PRAGMA busy_timeout = 0; ${statements}`);
      return true;
    } catch (error) {
      if (sqliteCode(error).startsWith('SQLITE_BUSY')) return false;
      throw error;
    } finally {
      this.db.exec(`PRAGMA busy_timeout = ${READ_PATIENCE_MS}`);
    }
  }
}
