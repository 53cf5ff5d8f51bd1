/** A search index, served: messages in, messages out. It serves one build, through its writes. */
import { createHash } from 'node:crypto';
import { type Bytes, joinBytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import type { Manifest } from '../../protocol/manifest.ts';
import { decodeMessage, encodeMessage, madeForOf, messageBytes } from '../../protocol/messages.ts';
import { DICTIONARY_CHECKSUM_BYTES } from '../../protocol/search/dictionary.ts';
import {
  SEARCH_ROUNDS,
  type SearchRound,
  type SearchSpec,
  tableOf,
} from '../../protocol/search/spec.ts';
import type { Engine } from '../engine/engine.ts';
import type { RowPatch } from '../engine/prepared-table.ts';
import { Pace } from '../pace.ts';
import type { Store } from '../store/store.ts';
import { loadTable, saveTable } from '../store/table-cache.ts';
import { DeferredTable } from './deferred-table.ts';
import { IndexStore } from './index-store.ts';
import type { IndexPatch } from './update.ts';

/** A smaller index is prepared by its first search. It costs nothing until then, and is not cached. */
const MIN_LARGE_SLOTS = 1024;

type Warn = (line: string) => void;

export function staleIndex(): BlindfetchError {
  return new BlindfetchError(
    'LAYOUT_STALE',
    'The search was made for another index of this dataset. Fetch the manifest again.',
  );
}

export class LiveIndex {
  readonly isLarge: boolean;
  private readonly id: string;
  private readonly engine: Engine;
  private readonly tables: Record<SearchRound, DeferredTable>;
  /** The rounds whose tables the cache holds, as of this epoch. */
  private readonly cached = new Set<SearchRound>();
  private epoch: number;
  private bytes: Bytes;
  private checksum: Uint8Array | undefined;
  private released = false;

  private constructor(
    { spec, epoch, bytes }: { spec: SearchSpec; epoch: number; bytes: Bytes },
    engine: Engine,
    tables: Record<SearchRound, DeferredTable>,
  ) {
    this.isLarge = spec.titles.rows >= MIN_LARGE_SLOTS;
    this.id = spec.id;
    this.epoch = epoch;
    this.bytes = bytes;
    this.engine = engine;
    this.tables = tables;
  }

  /** Reads what the store holds, which must not change meanwhile. */
  static async load(
    store: Store,
    manifest: Manifest,
    engine: Engine,
    warn: Warn = () => undefined,
  ): Promise<LiveIndex | undefined> {
    const { search: spec, epoch } = manifest;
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
    const index = new LiveIndex({ spec, epoch, bytes }, engine, tables);
    try {
      for (const round of index.isLarge ? SEARCH_ROUNDS : []) {
        const restore = tables[round].restore.bind(tables[round]);
        if (await loadTable(store.db.name, manifest, engine, warn, round, restore))
          index.cached.add(round);
        else await tables[round].ready();
      }
    } catch (error) {
      index.release();
      throw error;
    }
    return index;
  }

  /** Saves what the cache lacks of `manifest`'s epoch, which is this one. No query may run meanwhile. */
  async cache(store: Store, manifest: Manifest, warn: Warn): Promise<void> {
    for (const round of this.isLarge ? SEARCH_ROUNDS : []) {
      if (this.cached.has(round)) continue;
      await saveTable(store.db.name, manifest, await this.tables[round].ready(), warn, round);
      this.cached.add(round);
    }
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
    this.cached.clear();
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
