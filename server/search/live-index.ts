/** A search index, served: messages in, messages out. It serves one build, through its writes. */
import { createHash } from 'node:crypto';
import { type Bytes, joinBytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { decodeMessage, encodeMessage, madeForOf, messageBytes } from '../../protocol/messages.ts';
import { DICTIONARY_CHECKSUM_BYTES } from '../../protocol/search/dictionary.ts';
import {
  SEARCH_ROUNDS,
  type SearchRound,
  type SearchSpec,
  tableOf,
} from '../../protocol/search/spec.ts';
import type { Costs } from '../engine/addon.ts';
import type { Engine } from '../engine/engine.ts';
import { PreparedTable, type RowPatch } from '../engine/prepared-table.ts';
import { costsOf, type TableSpec } from '../engine/schemes.ts';
import { Pace } from '../pace.ts';
import type { Store } from '../store/store.ts';
import { IndexStore } from './index-store.ts';
import type { IndexPatch } from './update.ts';

/** A smaller index is prepared by its first search, and costs nothing until then. */
const MIN_EAGER_SLOTS = 1024;

/** A table that takes its rows when it is next asked, so that a run of writes is packed once. */
class DeferredTable {
  readonly costs: Costs;
  private readonly spec: TableSpec;
  private readonly engine: Engine;
  private table: PreparedTable | undefined;
  /** By their first rows, oldest first. */
  private waiting: RowPatch[];
  private readonly written = new Map<number, Bytes>();

  constructor(spec: TableSpec, engine: Engine, rows: RowPatch[]) {
    this.costs = costsOf(spec);
    this.spec = spec;
    this.engine = engine;
    this.waiting = rows;
  }

  write(rows: ReadonlyMap<number, Bytes>): void {
    for (const [row, bytes] of rows) this.written.set(row, bytes);
  }

  /** No other call may run meanwhile. Where it fails, the next call tries again. */
  async ready(): Promise<PreparedTable> {
    const written = Array.from(this.written, ([firstRow, rows]) => ({ firstRow, rows }));
    const patches = [...this.waiting, ...written];
    if (!this.table) this.table = await PreparedTable.fromPatches(this.spec, this.engine, patches);
    else if (patches.length > 0) await this.table.patch(patches);
    this.waiting = [];
    this.written.clear();
    return this.table;
  }

  release(): void {
    this.table?.release();
  }
}

export function staleIndex(): BlindfetchError {
  return new BlindfetchError(
    'LAYOUT_STALE',
    'The search was made for another index of this dataset. Fetch the manifest again.',
  );
}

export class LiveIndex {
  private readonly id: string;
  private readonly engine: Engine;
  private readonly tables: Record<SearchRound, DeferredTable>;
  private epoch: number;
  private bytes: Bytes;
  private checksum: Uint8Array | undefined;
  private released = false;

  private constructor(
    { id, epoch, bytes }: { id: string; epoch: number; bytes: Bytes },
    engine: Engine,
    tables: Record<SearchRound, DeferredTable>,
  ) {
    this.id = id;
    this.epoch = epoch;
    this.bytes = bytes;
    this.engine = engine;
    this.tables = tables;
  }

  /** Reads what the store holds, which must not change meanwhile. */
  static async load(
    store: Store,
    { search: spec, epoch }: { search?: SearchSpec | undefined; epoch: number },
    engine: Engine,
  ): Promise<LiveIndex | undefined> {
    if (!spec) return undefined;
    const [stored, pace] = [new IndexStore(store), new Pace()];
    const read = async (round: SearchRound): Promise<DeferredTable> => {
      const patches: RowPatch[] = [];
      for (const { firstRow, rows } of stored.pages(round)) {
        patches.push({ firstRow, rows: joinBytes(rows) });
        if (pace.due) await pace.rest();
      }
      return new DeferredTable(tableOf(spec, round), engine, patches);
    };
    const tables = { scores: await read('scores'), titles: await read('titles') };
    const bytes = joinBytes([...stored.pages('dictionary')].flatMap(({ rows }) => rows));
    const index = new LiveIndex({ id: spec.id, epoch, bytes }, engine, tables);
    try {
      if (spec.titles.rows >= MIN_EAGER_SLOTS)
        for (const round of SEARCH_ROUNDS) await tables[round].ready();
    } catch (error) {
      index.release();
      throw error;
    }
    return index;
  }

  maxBytes(round: SearchRound): number {
    return messageBytes(this.tables[round].costs.queryBytes, 1);
  }

  /** The whole dictionary's checksum, then its bytes from `from` on. */
  dictionary(indexId: string | undefined, from: number): Bytes {
    this.requireCurrent(indexId ?? this.id);
    this.checksum ??= createHash('sha256').update(this.bytes).digest();
    const checksum = this.checksum.subarray(0, DICTIONARY_CHECKSUM_BYTES);
    return joinBytes([checksum, this.bytes.subarray(from)]);
  }

  async query(round: SearchRound, bytes: Bytes, signal?: AbortSignal): Promise<Bytes> {
    // The index is checked before the size, since an old index's messages may be larger.
    this.requireCurrent(madeForOf('query', bytes));
    const deferred = this.tables[round];
    const expected = { itemBytes: deferred.costs.queryBytes, maxItems: 1 };
    const { id, madeFor, items } = await decodeMessage('query', bytes, expected);
    const { replies, ...times } = await this.engine.inTurn(async () => {
      this.requireCurrent(madeFor);
      const start = performance.now();
      const table = await deferred.ready();
      // It may have been retired while the table was prepared.
      if (this.released) deferred.release();
      this.requireCurrent(madeFor);
      return {
        replies: await table.answer(items.map((query) => ({ keys: undefined, query }))),
        epoch: this.epoch,
        serverMicros: Math.round((performance.now() - start) * 1000),
      };
    }, signal);
    return encodeMessage('reply', { madeFor, refersTo: id, ...times }, replies);
  }

  /** In a turn of the engine, the one in which the records move to `epoch`. */
  apply(epoch: number, patch: IndexPatch): void {
    this.epoch = epoch;
    for (const round of SEARCH_ROUNDS) this.tables[round].write(patch[round]);
    if (patch.added.length === 0) return;
    this.bytes = joinBytes([this.bytes, patch.added]);
    this.checksum = undefined;
  }

  release(): void {
    this.released = true;
    for (const round of SEARCH_ROUNDS) this.tables[round].release();
  }

  private requireCurrent(indexId: string): void {
    if (indexId !== this.id || this.released) throw staleIndex();
  }
}
