/**
 * One lookup, as rounds of messages. How many rounds there are, and how many rows each fetches,
 * follows from the manifest alone. What is decrypted only ever changes which rows those are, and
 * nothing that is decrypted is reported before the last round has ended.
 */
import { type Bytes, fromUtf8, joinBytes } from '../protocol/bytes.ts';
import { BlindfetchError } from '../protocol/errors.ts';
import { encodeMessage, idOf } from '../protocol/messages.ts';
import { Encoding, type Entry, placeOf, readRow } from '../protocol/rows.ts';
import type { RemoteTable } from './table.ts';
import type { LookupResult } from './types.ts';
import { decodeValue } from './value.ts';

/** All that a lookup remembers between messages. It is secret. */
export interface LookupState {
  /** The key asked for or, after the first round, the one that it is an alias of. */
  key: string;
  round: 'alias' | 'value';
  parts: number;
  corrupt: boolean;
  queryId: string;
  queryStates: Bytes[];
}

export class Lookup {
  readonly state: LookupState;
  private readonly table: RemoteTable;
  /** The last round's rows. Reading them takes a time that follows the value, so it waits. */
  private rows: Bytes[] | undefined;

  constructor(table: RemoteTable, state: LookupState) {
    this.table = table;
    this.state = state;
  }

  static start(table: RemoteTable, input: string, quick = false): Lookup {
    const { indirect, parts } = table.manifest.layout;
    return new Lookup(table, {
      key: table.normalise(input),
      round: indirect ? 'alias' : 'value',
      parts: quick ? 1 : parts,
      corrupt: false,
      queryId: '',
      queryStates: [],
    });
  }

  get done(): boolean {
    return this.rows !== undefined;
  }

  get replyBytes(): number {
    return this.table.replyBytes(this.state.queryStates.length);
  }

  /** This round's query. */
  async query(keyId: string | undefined): Promise<Bytes> {
    const { core, layout } = this.table;
    const length = this.state.round === 'alias' ? 1 : this.state.parts;
    const queries = Array.from({ length }, (_, part) =>
      core.query(layout.selectorOf(this.state.key, part)),
    );
    const header = { madeFor: layout.spec.id, refersTo: keyId };
    const message = await encodeMessage(
      'query',
      header,
      queries.map((query) => query.message),
    );
    this.state.queryId = idOf(message);
    this.state.queryStates = queries.map((query) => query.state);
    return message;
  }

  /** Takes this round's reply, and returns the milliseconds that the server says it took. */
  async accept(bytes: Bytes): Promise<number> {
    const { core } = this.table;
    const { state } = this;
    const reply = await this.table.openReply(bytes, state.queryId, state.queryStates.length);
    const rows = state.queryStates.map((queryState, part) => {
      const row = core.decode(queryState, reply.items[part] ?? new Uint8Array());
      queryState.fill(0);
      return row;
    });
    if (state.round === 'value') {
      this.rows = rows;
    } else {
      const entries = this.entriesOf(rows[0] ?? new Uint8Array(), 0);
      state.corrupt ||= entries === undefined;
      const entry = this.firstPart(entries ?? []);
      if (entry?.encoding === Encoding.alias) state.key = fromUtf8(entry.bytes);
      state.round = 'value';
    }
    return reply.serverMicros / 1000;
  }

  /** The outcome, once `done`. It touches neither the network nor the secret key. */
  async result(): Promise<LookupResult> {
    const rows = this.rows?.map((row, part) => this.entriesOf(row, part));
    if (!rows || rows.includes(undefined) || this.state.corrupt) {
      throw corrupt('a row does not match its checksum');
    }
    let entry = this.firstPart(rows[0] ?? []);
    if (entry?.encoding === Encoding.alias) {
      // An alias that needs no round of its own differs from its target only by folding.
      const target = fromUtf8(entry.bytes);
      entry = rows[0]?.find((other) => other.key === target && other.part === 0);
    }
    if (!entry) return { found: false };
    const { key, encoding } = entry;
    const parts = [entry.bytes];
    while (entry.more) {
      const part = parts.length;
      if (part === rows.length && part < this.table.manifest.layout.parts) {
        throw new BlindfetchError(
          'VALUE_LONG',
          'This value is too long for a quick lookup. A whole lookup returns it.',
        );
      }
      entry = rows[part]?.find((other) => other.key === key && other.part === part);
      if (!entry) throw corrupt('a part of the value is missing');
      parts.push(entry.bytes);
    }
    const value = await decodeValue(encoding, joinBytes(parts));
    if (value === undefined) throw corrupt('the value cannot be read');
    return { found: true, value };
  }

  /** Undefined where the row is corrupt. */
  private entriesOf(row: Bytes, part: number): Entry[] | undefined {
    const { layout } = this.table;
    if (layout.keyed && row.length === 0) return [];
    return readRow(row, placeOf(layout.spec.salt, layout.selectorOf(this.state.key, part)));
  }

  /** The exact key's entry or, failing that, the first whose key folds to the same. */
  private firstPart(entries: Entry[]): Entry | undefined {
    const { fold = (key: string) => key } = this.table.layout.rules;
    const wanted = fold(this.state.key);
    const near = entries.filter((entry) => entry.part === 0 && fold(entry.key) === wanted);
    return near.find((entry) => entry.key === this.state.key) ?? near[0];
  }
}

function corrupt(cause: string): BlindfetchError {
  return new BlindfetchError('CORRUPT', `The reply is corrupt: ${cause}.`);
}
