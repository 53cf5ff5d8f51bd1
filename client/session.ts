/** A connection: the keys, and the reactions to what is public (a new layout, evicted keys). */
import { BlindfetchError, hasCode } from '../protocol/errors.ts';
import { type DatasetSummary, summarise } from '../protocol/manifest.ts';
import { Keyring, type KeyStore } from './keyring.ts';
import { Lookup } from './lookup.ts';
import { RemoteTable } from './table.ts';
import type { Transport } from './transport.ts';
import type { CallOptions, Dataset, GetOptions, LookupCost, LookupResult } from './types.ts';

const MAX_ATTEMPTS = 8;

interface SessionOptions {
  signal?: AbortSignal;
  keyStore?: KeyStore;
}

function noCost(): LookupCost {
  return { totalMs: 0, serverMs: 0, sentBytes: 0, receivedBytes: 0, keyBytes: 0, setupMs: 0 };
}

export class Session implements Dataset {
  readonly info: DatasetSummary;
  private readonly module: WebAssembly.Module;
  private readonly transport: Transport;
  private readonly closing = new AbortController();
  private readonly keys: Keyring;
  private table: RemoteTable;
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(
    module: WebAssembly.Module,
    transport: Transport,
    table: RemoteTable,
    keys: Keyring,
  ) {
    this.module = module;
    this.transport = transport;
    this.table = table;
    this.keys = keys;
    this.info = summarise(table.manifest);
  }

  static async open(
    loading: Promise<WebAssembly.Module>,
    transport: Transport,
    { signal, keyStore }: SessionOptions = {},
  ): Promise<Session> {
    const [module, manifest] = await Promise.all([loading, transport.manifest(signal)]);
    const table = await RemoteTable.open(module, manifest);
    return new Session(module, transport, table, new Keyring(keyStore));
  }

  prepare(options: CallOptions = {}): Promise<void> {
    return this.inTurn(options, (call) => this.sendKeys(call, noCost()));
  }

  /** Saves the keys in `store`, now and from now on, and has the store before it forget them. */
  keepKeysIn(store: KeyStore | undefined): Promise<void> {
    return this.inTurn({}, () => this.keys.moveTo(store, this.table));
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
        const query = await lookup.query(this.keys.id);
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
            if (hasCode(error, 'KEYS_UNKNOWN')) await this.keys.drop(this.table);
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
    await this.keys.carry(this.table, table);
    this.table.core.dispose();
    this.table = table;
  }

  private async sendKeys(call: CallOptions, cost: LookupCost): Promise<void> {
    const start = performance.now();
    const uploaded = await this.keys.ready(this.table, this.transport, call);
    cost.keyBytes += uploaded;
    if (uploaded > 0) cost.setupMs += performance.now() - start;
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
