/** A dataset, prepared: messages in, messages out, with no HTTP in sight. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bytes } from '../protocol/bytes.ts';
import { BlindfetchError } from '../protocol/errors.ts';
import { keyScopeOf } from '../protocol/key-scope.ts';
import type { Manifest } from '../protocol/manifest.ts';
import {
  decodeMessage,
  encodeMessage,
  madeForOf,
  type Message,
  messageBytes,
} from '../protocol/messages.ts';
import type { Engine } from './engine/engine.ts';
import type { KeyCache } from './engine/key-cache.ts';
import { PreparedTable, type RowPatch } from './engine/prepared-table.ts';
import { specOf } from './engine/schemes.ts';
import { placerFor } from './layout/placer.ts';
import type { Store } from './store/store.ts';

export type RequestType = 'key upload' | 'query';

/** A reader who is told that its layout is stale has this long to ask under the new one. */
const LAYOUT_GRACE_MS = 750;

export interface WholeEpoch {
  manifest: Manifest;
  table: PreparedTable;
}

/** The next epoch: a table of its own, or rows to replace in the present one. */
export type Epoch = WholeEpoch | { manifest: Manifest; patches: RowPatch[] };

/** Prepares what the store holds, which must not change meanwhile. */
export async function prepareEpoch(
  store: Store,
  manifest: Manifest,
  engine: Engine,
): Promise<WholeEpoch> {
  const source = placerFor(manifest.scheme).rowSource(store, manifest.layout);
  return { manifest, table: await PreparedTable.prepare(specOf(manifest), engine, source) };
}

export class LiveDataset {
  private epoch: WholeEpoch;
  private keyScope: string;
  private readonly engine: Engine;
  private readonly keyCache: KeyCache;
  private retired = false;
  /** When this layout first turned a reader away. */
  private firstStaleAt: number | undefined;

  constructor(epoch: WholeEpoch, engine: Engine, keyCache: KeyCache) {
    this.epoch = epoch;
    this.keyScope = keyScopeOf(epoch.manifest, epoch.table.costs.keyBytes);
    this.engine = engine;
    this.keyCache = keyCache;
  }

  get manifest(): Manifest {
    return this.epoch.manifest;
  }

  /** The size of the largest valid message of this type. */
  maxBytes(type: RequestType): number {
    const { itemBytes, maxItems } = this.expected(type);
    return messageBytes(itemBytes, maxItems);
  }

  /** Returns the id that queries name the keys by. */
  async uploadKeys(bytes: Bytes, signal?: AbortSignal): Promise<string> {
    const { id, madeFor, items } = await this.read('key upload', bytes);
    await this.engine.inTurn(async () => {
      this.requireCurrent('key upload', madeFor);
      const { table } = this.epoch;
      const keys = await table.loadKeys(items[0] ?? new Uint8Array());
      this.keyCache.add(madeFor, id, keys, table.costs.keyMemoryBytes);
    }, signal);
    return id;
  }

  async query(bytes: Bytes, signal?: AbortSignal): Promise<Bytes> {
    const { id, madeFor, refersTo, items } = await this.read('query', bytes);
    const { replies, ...times } = await this.engine.inTurn(async () => {
      this.requireCurrent('query', madeFor);
      const { table, manifest } = this.epoch;
      const keys = this.keyCache.get(this.keyScope, refersTo);
      if (!keys && table.costs.keyBytes > 0) {
        throw new BlindfetchError(
          'KEYS_UNKNOWN',
          'The server does not hold the keys that the query names. Upload them again.',
        );
      }
      const start = performance.now();
      const answers = await table.answer(items.map((query) => ({ keys, query })));
      const serverMicros = Math.round((performance.now() - start) * 1000);
      return { replies: answers, epoch: manifest.epoch, serverMicros };
    }, signal);
    return encodeMessage('reply', { madeFor, refersTo: id, ...times }, replies);
  }

  /**
   * Moves to the next epoch in one turn of the engine, so that each lookup sees one epoch whole.
   * Where that fails, the dataset is retired.
   */
  async advance(next: Epoch): Promise<void> {
    const moved = next.manifest.layout.id !== this.manifest.layout.id;
    if (moved && this.firstStaleAt !== undefined) {
      await sleep(Math.max(0, this.firstStaleAt + LAYOUT_GRACE_MS - performance.now()));
    }
    await this.engine.inTurnAlways(async () => {
      let { table } = this.epoch;
      if ('table' in next) {
        table.release();
        table = next.table;
      } else {
        await table.patch(next.patches).catch((error: unknown) => {
          this.retire();
          throw error;
        });
      }
      const keyScope = keyScopeOf(next.manifest, table.costs.keyBytes);
      if (keyScope !== this.keyScope) this.keyCache.dropScope(this.keyScope);
      this.keyScope = keyScope;
      this.epoch = { manifest: next.manifest, table };
      if (moved) this.firstStaleAt = undefined;
    });
  }

  /** Frees the table. Answers that are running finish; those still waiting are told it is stale. */
  retire(): void {
    this.retired = true;
    this.epoch.table.release();
    this.keyCache.dropScope(this.keyScope);
  }

  private expected(type: RequestType): { itemBytes: number; maxItems: number } {
    const { keyBytes, queryBytes } = this.epoch.table.costs;
    return type === 'query'
      ? { itemBytes: queryBytes, maxItems: this.manifest.layout.parts }
      : { itemBytes: keyBytes, maxItems: 1 };
  }

  private requireCurrent(type: RequestType, madeFor: string): void {
    const current = type === 'query' ? this.manifest.layout.id : this.keyScope;
    if (madeFor === current && !this.retired) return;
    this.firstStaleAt ??= performance.now();
    throw new BlindfetchError(
      'LAYOUT_STALE',
      'The message was made for another layout of this dataset. Fetch the manifest again.',
    );
  }

  /** The layout is checked before the size, since an old layout's messages may be larger. */
  private async read(type: RequestType, bytes: Bytes): Promise<Message> {
    this.requireCurrent(type, madeForOf(type, bytes));
    if (bytes.length > this.maxBytes(type)) throw tooLarge(type, this.maxBytes(type));
    return decodeMessage(type, bytes, this.expected(type));
  }
}

export function tooLarge(type: RequestType, limit: number): BlindfetchError {
  return new BlindfetchError(
    'MESSAGE_TOO_LARGE',
    `The ${type} is larger than the ${limit} bytes that this dataset takes.`,
  );
}
