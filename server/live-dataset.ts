/** A dataset, prepared: messages in, messages out, with no HTTP in sight. */
import { setTimeout as sleep } from 'node:timers/promises';
import { maxQueryItems, queryItemBytes } from '../protocol/batches.ts';
import type { Bytes } from '../protocol/bytes.ts';
import { BlindfetchError } from '../protocol/errors.ts';
import type { EpochRange } from '../protocol/hints.ts';
import { keyScopeOf } from '../protocol/key-scope.ts';
import type { Manifest } from '../protocol/manifest.ts';
import {
  decodeMessage,
  encodeMessage,
  type ItemBytes,
  madeForOf,
  type Message,
  messageBytes,
} from '../protocol/messages.ts';
import type { Request } from './engine/addon.ts';
import { Batcher, type Waiting } from './engine/batcher.ts';
import type { Engine } from './engine/engine.ts';
import type { KeyCache } from './engine/key-cache.ts';
import type { RowPatch } from './engine/prepared-table.ts';
import type { Epoch, WholeEpoch } from './epoch.ts';
import type { LiveFiles } from './files/live-files.ts';
import type { HintDownload, ServedHint } from './hints/served-hint.ts';
import { LiveIndex } from './search/live-index.ts';

export type RequestType = 'key upload' | 'query';

/** A reader who is told that its layout is stale has this long to ask under the new one. */
const LAYOUT_GRACE_MS = 750;

interface Answer {
  replies: Bytes[];
  epoch: number;
  serverMicros: number;
}

export class LiveDataset {
  index: LiveIndex | undefined;
  private epoch: WholeEpoch;
  private keyScope: string;
  private readonly engine: Engine;
  private readonly keyCache: KeyCache;
  private readonly queries: Batcher<Message, Answer>;
  private retired = false;
  /** When this layout first turned a reader away. */
  private firstStaleAt: number | undefined;

  constructor(epoch: WholeEpoch, engine: Engine, keyCache: KeyCache, index?: LiveIndex) {
    this.index = index;
    this.epoch = epoch;
    this.keyScope = keyScopeOf(epoch.manifest, epoch.table.costs.keyBytes);
    this.engine = engine;
    this.keyCache = keyCache;
    this.queries = new Batcher(engine, (batch) => this.answer(batch));
  }

  get manifest(): Manifest {
    return this.epoch.manifest;
  }

  get files(): LiveFiles | undefined {
    return this.epoch.files;
  }

  /** The manifest as clients get it. */
  get publicManifest(): Manifest {
    const { manifest, hint } = this.epoch;
    return hint ? { ...manifest, hint: { sha256: hint.log.latest.sha256 } } : manifest;
  }

  /** The size of the largest valid message of this type. */
  maxBytes(type: RequestType): number {
    const { itemBytes, maxItems } = this.expected(type);
    return messageBytes(itemBytes, maxItems);
  }

  /** Returns the id that queries name the keys by. */
  async uploadKeys(bytes: Bytes, signal?: AbortSignal): Promise<string> {
    if (this.epoch.table.costs.keyBytes === 0) {
      // A client that still knows an earlier scheme must hear that, and fetch the manifest.
      if (isMessage('key upload', bytes))
        this.requireCurrent('key upload', madeForOf('key upload', bytes));
      throw new BlindfetchError('NOT_FOUND', `The scheme ${this.manifest.scheme} takes no keys.`);
    }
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
    const query = await this.read('query', bytes);
    const capacity = this.epoch.table.costs.batch;
    const { replies, ...times } = await this.queries.submit(
      query,
      query.items.length,
      capacity,
      signal,
    );
    return encodeMessage(
      'reply',
      { madeFor: query.madeFor, refersTo: query.id, ...times },
      replies,
    );
  }

  /** `scope`, where a client states one, is that of the table it knows. */
  async downloadHint(scope: string | undefined, signal?: AbortSignal): Promise<HintDownload> {
    this.requireHint(scope);
    return this.engine.inTurn(() => this.requireHint(scope).download(), signal);
  }

  hintDeltas(scope: string | undefined, range: EpochRange): Bytes {
    return this.requireHint(scope).log.read(range);
  }

  /** Lends the table to `use`, at an epoch that no write changes meanwhile. */
  withEpoch(use: (epoch: WholeEpoch) => Promise<void>): Promise<void> {
    return this.engine.inTurnAlways(() => use(this.epoch));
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
    this.queries.seal();
    await this.engine.inTurnAlways(async () => {
      if ('table' in next) {
        this.epoch.table.release();
        this.epoch.files?.retire();
        this.epoch = next;
      } else {
        await this.patch(next.manifest, next.patches);
      }
      this.advanceIndex(next);
      const keyScope = keyScopeOf(next.manifest, this.epoch.table.costs.keyBytes);
      if (keyScope !== this.keyScope) this.keyCache.dropScope(this.keyScope);
      this.keyScope = keyScope;
      if (moved) this.firstStaleAt = undefined;
    });
  }

  /** Frees the table. Answers that are running finish; those still waiting are told it is stale. */
  retire(): void {
    this.retired = true;
    this.index?.release();
    this.epoch.table.release();
    this.epoch.files?.retire();
    this.keyCache.dropScope(this.keyScope);
  }

  private advanceIndex({ manifest, index }: Epoch): void {
    if (index && !(index instanceof LiveIndex)) {
      this.index?.apply(manifest.epoch, index);
      return;
    }
    this.index?.release();
    this.index = index;
  }

  private async patch(manifest: Manifest, patches: RowPatch[]): Promise<void> {
    const { table, hint } = this.epoch;
    try {
      const delta = await table.patch(patches);
      // Nothing is awaited between these two, so a manifest never carries another epoch's hash.
      hint?.log.add({ epoch: manifest.epoch, sha256: await hint.hashAfter(delta) }, delta);
      this.epoch = { manifest, table, hint };
    } catch (error) {
      this.retire();
      throw error;
    }
  }

  /** One pass for all the queries. One that is stale, names no keys or is bad fails alone. */
  private async answer(batch: Waiting<Message, Answer>[]): Promise<void> {
    const { table, manifest } = this.epoch;
    const requests: Request[] = [];
    const admitted = batch.filter(({ job, reject }) => {
      try {
        requests.push(...this.requestsOf(job));
        return true;
      } catch (error) {
        reject(error);
        return false;
      }
    });
    if (admitted.length === 0) return;
    const start = performance.now();
    const outcomes = await table.answerEach(requests);
    const serverMicros = Math.round((performance.now() - start) * 1000);
    for (const { job, resolve, reject } of admitted) {
      const own = outcomes.splice(0, job.items.length);
      const replies = own.filter((outcome) => outcome instanceof Uint8Array);
      if (replies.length === own.length) resolve({ replies, epoch: manifest.epoch, serverMicros });
      else reject(own.find((outcome) => outcome instanceof BlindfetchError));
    }
  }

  private requestsOf({ madeFor, refersTo, items }: Message): Request[] {
    this.requireCurrent('query', madeFor);
    const keys = this.keyCache.get(this.keyScope, refersTo);
    if (keys || this.epoch.table.costs.keyBytes === 0)
      return items.map((query) => ({ keys, query }));
    throw new BlindfetchError(
      'KEYS_UNKNOWN',
      'The server does not hold the keys that the query names. Upload them again.',
    );
  }

  private expected(type: RequestType): { itemBytes: ItemBytes; maxItems: number } {
    const { costs } = this.epoch.table;
    if (type === 'query') {
      return { itemBytes: queryItemBytes(costs), maxItems: maxQueryItems(this.manifest, costs) };
    }
    return { itemBytes: costs.keyBytes, maxItems: 1 };
  }

  private requireHint(scope: string | undefined): ServedHint {
    const { hint, manifest } = this.epoch;
    if (this.retired || (scope !== undefined && scope !== hint?.scope)) throw this.stale('request');
    if (hint) return hint;
    throw new BlindfetchError('NOT_FOUND', `The scheme ${manifest.scheme} has no hint.`);
  }

  private requireCurrent(type: RequestType, madeFor: string): void {
    const current = type === 'query' ? this.manifest.layout.id : this.keyScope;
    if (madeFor !== current || this.retired) throw this.stale('message');
  }

  private stale(what: string): BlindfetchError {
    this.firstStaleAt ??= performance.now();
    return new BlindfetchError(
      'LAYOUT_STALE',
      `The ${what} was made for another layout of this dataset. Fetch the manifest again.`,
    );
  }

  /** The layout is checked before the size, since an old layout's messages may be larger. */
  private async read(type: RequestType, bytes: Bytes): Promise<Message> {
    this.requireCurrent(type, madeForOf(type, bytes));
    if (bytes.length > this.maxBytes(type)) throw tooLarge(type, this.maxBytes(type));
    return decodeMessage(type, bytes, this.expected(type));
  }
}

function isMessage(type: RequestType, bytes: Bytes): boolean {
  try {
    return madeForOf(type, bytes) !== '';
  } catch {
    return false;
  }
}

export function tooLarge(type: RequestType, limit: number): BlindfetchError {
  return new BlindfetchError(
    'MESSAGE_TOO_LARGE',
    `The ${type} is larger than the ${limit} bytes that this dataset takes.`,
  );
}
