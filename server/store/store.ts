/** One dataset's SQLite file: its records, which are the truth, and where they are placed. */
import Database from 'better-sqlite3';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import { type Manifest, parseManifest } from '../../protocol/manifest.ts';
import type { Encoding } from '../../protocol/rows.ts';

const APPLICATION_ID = 0x424c4654; // "BLFT"
const FORMAT_VERSION = 1;

const SCHEMA = `
  CREATE TABLE manifest (one INTEGER PRIMARY KEY CHECK (one = 1), json TEXT NOT NULL) STRICT;
  CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    encoding INTEGER NOT NULL,
    value BLOB NOT NULL
  ) STRICT;
  -- Bytes [start, start + length) of a record's value are its part number "part", in "row".
  CREATE TABLE entries (
    row INTEGER NOT NULL,
    record INTEGER NOT NULL,
    part INTEGER NOT NULL,
    start INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (row, record, part)
  ) STRICT, WITHOUT ROWID;
`;

export interface StoredValue {
  encoding: Encoding;
  value: Uint8Array;
}

export class Store {
  readonly db: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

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

  static open(path: string): Store {
    let db: Database.Database | undefined;
    try {
      db = new Database(path, { readonly: true, fileMustExist: true });
      if (db.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
        throw new Error('it is not a Blindfetch dataset');
      }
      const version = Number(db.pragma('user_version', { simple: true }));
      if (version !== FORMAT_VERSION) {
        throw new BlindfetchError(
          'UNSUPPORTED',
          `${path} has format version ${version}, and this release reads version ` +
            `${FORMAT_VERSION}. Upgrade Blindfetch; the file is untouched.`,
        );
      }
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
    this.sql('INSERT OR REPLACE INTO manifest VALUES (1, ?)').run(JSON.stringify(manifest));
  }

  get(key: string): StoredValue | undefined {
    return this.sql<StoredValue>('SELECT encoding, value FROM records WHERE key = ?').get(key);
  }

  /** Returns whether the key is new. */
  put(key: string, { encoding, value }: StoredValue): boolean {
    const insert = this.sql(
      'INSERT OR IGNORE INTO records (key, encoding, value) VALUES (?, ?, ?)',
    );
    if (insert.run(key, encoding, value).changes === 1) return true;
    this.sql('UPDATE records SET encoding = ?, value = ? WHERE key = ?').run(encoding, value, key);
    return false;
  }

  count(): number {
    return this.sql<number>('SELECT count(*) FROM records').pluck().get() ?? 0;
  }

  close(): void {
    this.db.close();
  }
}
