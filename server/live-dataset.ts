/** One epoch of a dataset, prepared: messages in, messages out, with no HTTP in sight. */
import type { Bytes } from '../protocol/bytes.ts';
import { BlindfetchError } from '../protocol/errors.ts';
import type { Manifest } from '../protocol/manifest.ts';
import {
  decodeMessage,
  encodeMessage,
  layoutIdOf,
  type Message,
  messageBytes,
} from '../protocol/messages.ts';
import type { Engine } from './engine/engine.ts';
import type { KeyCache } from './engine/key-cache.ts';
import { PreparedTable } from './engine/prepared-table.ts';
import { rowSource } from './layout/row-source.ts';
import type { Store } from './store/store.ts';

export type RequestType = 'key upload' | 'query';

function stale(): BlindfetchError {
  return new BlindfetchError(
    'LAYOUT_STALE',
    'The message was made for another layout of this dataset. Fetch the manifest again.',
  );
}

export class LiveDataset {
  readonly manifest: Manifest;
  private readonly table: PreparedTable;
  private readonly engine: Engine;
  private readonly keyCache: KeyCache;
  private retired = false;

  private constructor(
    manifest: Manifest,
    table: PreparedTable,
    engine: Engine,
    keyCache: KeyCache,
  ) {
    this.manifest = manifest;
    this.table = table;
    this.engine = engine;
    this.keyCache = keyCache;
  }

  static async load(store: Store, engine: Engine, keyCache: KeyCache): Promise<LiveDataset> {
    const { manifest } = store;
    const { scheme, parameters, layout } = manifest;
    const spec = { scheme, parameters, rows: layout.rows, rowBytes: layout.rowBytes };
    const table = await PreparedTable.prepare(spec, engine, rowSource(store, layout));
    return new LiveDataset(manifest, table, engine, keyCache);
  }

  /** The size of the largest valid message of this type. */
  maxBytes(type: RequestType): number {
    const { itemBytes, maxItems } = this.expected(type);
    return messageBytes(itemBytes, maxItems);
  }

  /** Returns the id that queries name the keys by. */
  async uploadKeys(bytes: Bytes, signal?: AbortSignal): Promise<string> {
    const { id, layoutId, items } = await this.read('key upload', bytes);
    await this.engine.inTurn(async () => {
      if (this.retired) throw stale();
      const keys = await this.table.loadKeys(items[0] ?? new Uint8Array());
      this.keyCache.add(layoutId, id, keys, this.table.costs.keyMemoryBytes);
    }, signal);
    return id;
  }

  async query(bytes: Bytes, signal?: AbortSignal): Promise<Bytes> {
    const { id, layoutId, refersTo, items } = await this.read('query', bytes);
    const { replies, ms } = await this.engine.inTurn(async () => {
      if (this.retired) throw stale();
      const keys = this.keyCache.get(layoutId, refersTo);
      if (!keys && this.table.costs.keyBytes > 0) {
        throw new BlindfetchError(
          'KEYS_UNKNOWN',
          'The server does not hold the keys that the query names. Upload them again.',
        );
      }
      const start = performance.now();
      const answers = await this.table.answer(items.map((query) => ({ keys, query })));
      return { replies: answers, ms: performance.now() - start };
    }, signal);
    const { epoch } = this.manifest;
    const header = { layoutId, refersTo: id, epoch, serverMicros: Math.round(ms * 1000) };
    return encodeMessage('reply', header, replies);
  }

  /** Frees the table. Answers that are running finish; those still waiting are told it is stale. */
  retire(): void {
    this.retired = true;
    this.table.release();
    this.keyCache.dropLayout(this.manifest.layout.id);
  }

  private expected(type: RequestType): { itemBytes: number; maxItems: number } {
    const { keyBytes, queryBytes } = this.table.costs;
    return type === 'query'
      ? { itemBytes: queryBytes, maxItems: this.manifest.layout.parts }
      : { itemBytes: keyBytes, maxItems: 1 };
  }

  /** The layout is checked before the size, since an old layout's messages may be larger. */
  private async read(type: RequestType, bytes: Bytes): Promise<Message> {
    if (layoutIdOf(type, bytes) !== this.manifest.layout.id) throw stale();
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
