/** One import's files, prepared: messages in, frames out, with no HTTP in sight. */
import { setMaxListeners } from 'node:events';
import { type Bytes, viewOf } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { type Catalogue, chunkTableOf } from '../../protocol/files/catalogue.ts';
import { FRAME_HEADER_BYTES } from '../../protocol/files/chunks.ts';
import { decodeMessage, madeForOf, type Message, messageBytes } from '../../protocol/messages.ts';
import type { Engine } from '../engine/engine.ts';
import type { KeyCache } from '../engine/key-cache.ts';
import type { PreparedTable, Selection } from '../engine/prepared-table.ts';
import type { RequestType } from '../live-dataset.ts';
import type { Store } from '../store/store.ts';
import { ChunkStore } from './chunk-store.ts';
import { requireMemoryFor } from './classes.ts';
import { prepareShelf, releaseShelf, type Shelf } from './shelf.ts';

/** What the running streams may hold together: their expanded queries, keys and frames. */
const MAX_HELD_BYTES = 512 << 20;
/** Frames that one stream may have on their way to the socket. */
const FRAMES_HELD = 4;
/** Streams that are running when an import replaces their files have this long to finish. */
const RETIRED_GRACE_MS = 10 * 60_000;

export interface FileStream {
  /** Of all the frames. */
  bytes: number;
  /** Each is answered when it is asked for. */
  frames: AsyncIterable<Bytes>;
  /** Aborts when the files are freed under it. */
  evicted: AbortSignal;
  /** Must be called, once. */
  release(): void;
}

const itemBytes = ({ tables: [{ costs }] }: Shelf, type: RequestType): number =>
  type === 'query' ? costs.queryBytes : costs.keyBytes;

export class LiveFiles {
  readonly catalogue: Catalogue;
  private readonly shelves = new Map<string, Shelf>();
  private readonly engine: Engine;
  private readonly keyCache: KeyCache;
  private readonly freed = new AbortController();
  /** Above zero while any stream runs. */
  private heldBytes = 0;
  private retirement: NodeJS.Timeout | undefined;

  private constructor(catalogue: Catalogue, engine: Engine, keyCache: KeyCache) {
    this.catalogue = catalogue;
    this.engine = engine;
    this.keyCache = keyCache;
    // Each running stream listens.
    setMaxListeners(0, this.freed.signal);
  }

  static async prepare(
    source: Store,
    engine: Engine,
    keyCache: KeyCache,
    onProgress?: (fraction: number) => void,
  ): Promise<LiveFiles> {
    const store = new ChunkStore(source);
    const files = new LiveFiles(store.catalogue, engine, keyCache);
    const { scheme, classes } = files.catalogue;
    requireMemoryFor(classes.map((spec) => ({ ...spec, table: chunkTableOf(scheme, spec) })));
    const total = classes.reduce((sum, { chunks }) => sum + chunks, 0);
    let done = 0;
    const onTable = (): void => onProgress?.(done++ / total);
    try {
      for (const spec of classes) {
        files.shelves.set(spec.id, await prepareShelf(store, scheme, spec, engine, onTable));
      }
    } catch (error) {
      files.free();
      throw error;
    }
    return files;
  }

  /** The size of the largest valid message of this type. */
  maxBytes(type: RequestType): number {
    const sizes = [...this.shelves.values()].map((shelf) => itemBytes(shelf, type));
    return messageBytes(Math.max(0, ...sizes), 1);
  }

  /** Returns the id that queries name the keys by. They serve one class. */
  async uploadKeys(bytes: Bytes, signal?: AbortSignal): Promise<string> {
    const { id, madeFor, items } = await this.read('key upload', bytes);
    await this.engine.inTurn(async () => {
      const [table] = this.shelfOf(madeFor).tables;
      const keys = await table.loadKeys(items[0] ?? new Uint8Array());
      this.keyCache.add(madeFor, id, keys, table.costs.keyMemoryBytes);
    }, signal);
    return id;
  }

  /** Expands the query once, to answer it from chunk `from` and from each chunk after it. */
  async open(bytes: Bytes, from: number, signal?: AbortSignal): Promise<FileStream> {
    const query = await this.read('query', bytes);
    const { tables } = this.shelfOf(query.madeFor);
    if (from >= tables.length) {
      throw new BlindfetchError(
        'INVALID_ARGUMENT',
        `"from" is ${from}, and this class's last chunk is ${tables.length - 1}.`,
      );
    }
    const { selectionBytes, keyMemoryBytes, responseBytes } = tables[0].costs;
    const letGo = this.hold(selectionBytes + keyMemoryBytes + FRAMES_HELD * responseBytes);
    try {
      const selection = await this.engine.inTurn(() => this.select(query), signal);
      return {
        bytes: (tables.length - from) * (FRAME_HEADER_BYTES + responseBytes),
        frames: this.frames(tables.slice(from), selection),
        evicted: this.freed.signal,
        release() {
          selection.release();
          letGo();
        },
      };
    } catch (error) {
      letGo();
      throw error;
    }
  }

  /** Takes no more requests, and frees the tables once the running streams have ended. */
  retire(): void {
    this.retirement ??= setTimeout(() => {
      this.free();
    }, RETIRED_GRACE_MS).unref();
    if (this.heldBytes === 0) this.free();
  }

  private free(): void {
    clearTimeout(this.retirement);
    this.freed.abort();
    for (const shelf of this.shelves.values()) releaseShelf(shelf);
    for (const id of this.shelves.keys()) this.keyCache.dropScope(id);
    this.shelves.clear();
  }

  private hold(bytes: number): () => void {
    if (this.heldBytes > 0 && this.heldBytes + bytes > MAX_HELD_BYTES) {
      throw new BlindfetchError('OVERLOADED', 'Too many files are being sent; try again shortly.');
    }
    this.heldBytes += bytes;
    return () => {
      this.heldBytes -= bytes;
      if (this.retirement && this.heldBytes === 0) this.free();
    };
  }

  private select({ madeFor, refersTo, items }: Message): Promise<Selection> {
    const [table] = this.shelfOf(madeFor).tables;
    const keys = this.keyCache.get(madeFor, refersTo);
    if (keys || table.costs.keyBytes === 0) {
      return table.select({ keys, query: items[0] ?? new Uint8Array() });
    }
    throw new BlindfetchError(
      'KEYS_UNKNOWN',
      'The server does not hold the keys that the query names. Upload them again.',
    );
  }

  /** Each chunk is a turn of its own, so a long file holds up no lookup and no other stream. */
  private async *frames(tables: PreparedTable[], selection: Selection): AsyncGenerator<Bytes> {
    for (const table of tables) {
      yield await this.engine.inTurnAlways(async () => {
        const start = performance.now();
        const reply = await table.answerSelection(selection);
        const frame = new Uint8Array(FRAME_HEADER_BYTES + reply.length);
        viewOf(frame).setUint32(0, Math.round((performance.now() - start) * 1000), true);
        frame.set(reply, FRAME_HEADER_BYTES);
        return frame;
      });
    }
  }

  private shelfOf(classId: string): Shelf {
    const shelf = this.shelves.get(classId);
    if (shelf && !this.retirement) return shelf;
    throw new BlindfetchError(
      'LAYOUT_STALE',
      'The message was made for another import of these files. Fetch the catalogue again.',
    );
  }

  private read(type: RequestType, bytes: Bytes): Promise<Message> {
    const shelf = this.shelfOf(madeForOf(type, bytes));
    return decodeMessage(type, bytes, { itemBytes: itemBytes(shelf, type), maxItems: 1 });
  }
}
