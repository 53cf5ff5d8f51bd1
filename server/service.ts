/** The datasets of a folder, kept ready to answer: all of a server but its socket. */
import { statSync } from 'node:fs';
import { BlindfetchError, messageOf } from '../protocol/errors.ts';
import { Catalog } from './catalog.ts';
import { Engine } from './engine/engine.ts';
import { KeyCache } from './engine/key-cache.ts';
import type { Log } from './log.ts';
import type { ServiceOptions } from './options.ts';
import { requireSqlite } from './store/sqlite.ts';

const WATCH_EVERY_MS = 500;

export class Service {
  readonly engine: Engine;
  readonly keyCache: KeyCache;
  readonly catalog: Catalog;
  readonly log: Log;
  state: 'starting' | 'serving' | 'stopping' = 'starting';
  private readonly data: string;
  private starting: Promise<void> | undefined;
  private watch: NodeJS.Timeout | undefined;

  constructor({ data, threads, queue, keyCacheBytes }: ServiceOptions, log: Log) {
    if (statSync(data, { throwIfNoEntry: false })?.isDirectory() === false) {
      throw new BlindfetchError('INVALID_ARGUMENT', `${data} is a file; --data takes a folder.`);
    }
    requireSqlite();
    this.data = data;
    this.log = log;
    this.engine = new Engine(threads, queue);
    this.keyCache = new KeyCache(keyCacheBytes);
    this.catalog = new Catalog({ data, engine: this.engine, keyCache: this.keyCache, log });
  }

  /** Resolves once every dataset is prepared, or has failed. From then on it follows the folder. */
  start(): Promise<void> {
    return (this.starting ??= this.catalog.refresh().then(() => {
      if (this.state !== 'starting') return;
      this.state = 'serving';
      this.watch = setInterval(() => void this.refresh(), WATCH_EVERY_MS).unref();
    }));
  }

  /** Turns new requests away, waits for `drain`, and then frees the tables. */
  async stop(drain?: () => Promise<void>): Promise<void> {
    this.state = 'stopping';
    clearInterval(this.watch);
    await drain?.();
    await this.catalog.close();
  }

  private async refresh(): Promise<void> {
    try {
      await this.catalog.refresh();
    } catch (error) {
      this.log(`Cannot read ${this.data}: ${messageOf(error)}`, { level: 'error' });
    }
  }
}
