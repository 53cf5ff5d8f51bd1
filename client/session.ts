/** A connection: the keys, and the reactions to what is public (a new layout, evicted keys). */
import type { Bytes } from '../protocol/bytes.ts';
import { BlindfetchError, hasCode } from '../protocol/errors.ts';
import { type DatasetSummary, summarise } from '../protocol/manifest.ts';
import { idOf } from '../protocol/messages.ts';
import { Lookup } from './lookup.ts';
import { RemoteTable } from './table.ts';
import type { Transport } from './transport.ts';
import type { CallOptions, Dataset, GetOptions, LookupCost, LookupResult } from './types.ts';

const MAX_ATTEMPTS = 5;

interface Keys {
  upload: Bytes | undefined;
  onServer: boolean;
}

function noCost(): LookupCost {
  return { totalMs: 0, serverMs: 0, sentBytes: 0, receivedBytes: 0, keyBytes: 0, setupMs: 0 };
}

export class Session implements Dataset {
  readonly info: DatasetSummary;
  private readonly module: WebAssembly.Module;
  private readonly transport: Transport;
  private readonly closing = new AbortController();
  private table: RemoteTable;
  private keys: Keys | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(module: WebAssembly.Module, transport: Transport, table: RemoteTable) {
    this.module = module;
    this.transport = transport;
    this.table = table;
    this.info = summarise(table.manifest);
  }

  static async open(
    loading: Promise<WebAssembly.Module>,
    transport: Transport,
    signal?: AbortSignal,
  ): Promise<Session> {
    const [module, manifest] = await Promise.all([loading, transport.manifest(signal)]);
    return new Session(module, transport, await RemoteTable.open(module, manifest));
  }

  prepare(options: CallOptions = {}): Promise<void> {
    return this.inTurn(options, (call) => this.sendKeys(call, noCost()));
  }

  async get(key: string, options: GetOptions = {}): Promise<LookupResult> {
    return (await this.retrieve(key, options)).result();
  }

  /** Throws `INVALID_KEY` where a lookup of `key` would, and sends nothing. */
  check(key: string): void {
    this.table.normalise(key);
  }

  /**
   * The network's part of `get`. A caller with several keys retrieves them all before it reads
   * any, so that the gaps between its requests say nothing of the values.
   */
  retrieve(key: string, options: GetOptions = {}): Promise<Lookup> {
    const cost = noCost();
    return this.inTurn(options, async (call) => {
      const lookup = Lookup.start(this.table, key, options.quick);
      await this.sendKeys(call, cost);
      const start = performance.now();
      call.onProgress?.({ step: 'querying', fraction: 0 });
      while (!lookup.done) {
        const query = await lookup.query(this.keys?.upload && idOf(this.keys.upload));
        cost.sentBytes += query.length;
        const reply = await this.transport.query(query, lookup.replyBytes, call.signal);
        cost.receivedBytes += reply.length;
        cost.serverMs += await lookup.accept(reply);
      }
      cost.totalMs = performance.now() - start;
      call.onProgress?.({ step: 'querying', fraction: 1 });
      options.onCost?.(cost);
      return lookup;
    });
  }

  async close(): Promise<void> {
    this.closing.abort(new BlindfetchError('CLOSED', 'The connection is closed; connect again.'));
    await this.queue;
    this.table.core.dispose();
  }

  /** Runs `work` after the calls before it, and again after each public cause of failure. */
  private inTurn<T>(options: CallOptions, work: (call: CallOptions) => Promise<T>): Promise<T> {
    const turn = this.queue.then(() =>
      withSignals([this.closing.signal, options.signal], async (signal) => {
        for (let attempt = 1; ; attempt++) {
          signal.throwIfAborted();
          try {
            return await work({ signal, onProgress: options.onProgress });
          } catch (error) {
            if (hasCode(error, 'KEYS_UNKNOWN') && this.keys) this.keys.onServer = false;
            else if (hasCode(error, 'LAYOUT_STALE')) await this.refresh(signal);
            else throw error;
            if (attempt === MAX_ATTEMPTS) throw error;
          }
        }
      }),
    );
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  private async refresh(signal: AbortSignal): Promise<void> {
    const table = await RemoteTable.open(this.module, await this.transport.manifest(signal));
    this.table.core.dispose();
    this.table = table;
    this.keys = undefined;
  }

  private async sendKeys({ signal, onProgress }: CallOptions, cost: LookupCost): Promise<void> {
    if (this.keys?.onServer) return;
    const start = performance.now();
    if (!this.keys) {
      onProgress?.({ step: 'generating-keys', fraction: 0 });
      this.keys = { upload: await this.table.makeKeys(), onServer: false };
    }
    if (this.keys.upload) {
      const report = (fraction: number): void => onProgress?.({ step: 'uploading-keys', fraction });
      report(0);
      await this.transport.uploadKeys(this.keys.upload, report, signal);
      report(1);
      cost.keyBytes += this.keys.upload.length;
    }
    this.keys.onServer = true;
    cost.setupMs += performance.now() - start;
  }
}

/** As AbortSignal.any, but it leaves nothing attached to a long-lived signal. */
async function withSignals<T>(
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const joined = new AbortController();
  const abort = (): void => {
    const aborted = signals.find((signal) => signal?.aborted);
    if (aborted) joined.abort(aborted.reason);
  };
  abort();
  for (const signal of signals) signal?.addEventListener('abort', abort);
  try {
    return await work(joined.signal);
  } finally {
    for (const signal of signals) signal?.removeEventListener('abort', abort);
  }
}
