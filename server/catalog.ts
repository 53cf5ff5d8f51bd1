/** The datasets being served. It follows the data folder: a new import is prepared, then swapped in. */
import { statSync } from 'node:fs';
import { BlindfetchError, messageOf } from '../protocol/errors.ts';
import type { Engine } from './engine/engine.ts';
import type { KeyCache } from './engine/key-cache.ts';
import { LiveDataset } from './live-dataset.ts';
import { currentFile, datasetNames } from './store/folder.ts';
import { Store } from './store/store.ts';

export type Log = (line: string) => void;

interface Slot {
  live?: LiveDataset;
  /** Identifies the file that was last tried, whether or not it loaded. */
  tried?: string;
  loading?: Promise<void>;
}

export class Catalog {
  private readonly slots = new Map<string, Slot>();
  private readonly data: string;
  private readonly engine: Engine;
  private readonly keyCache: KeyCache;
  private readonly log: Log;

  constructor(data: string, engine: Engine, keyCache: KeyCache, log: Log) {
    this.data = data;
    this.engine = engine;
    this.keyCache = keyCache;
    this.log = log;
  }

  /** Names of datasets that are in the folder but are not being served. */
  get unavailable(): string[] {
    return [...this.slots].filter(([, slot]) => !slot.live).map(([name]) => name);
  }

  list(): LiveDataset[] {
    return [...this.slots.keys()].sort().flatMap((name) => this.slots.get(name)?.live ?? []);
  }

  /** Waits only for a dataset that has no epoch to serve yet. */
  async find(name: string): Promise<LiveDataset> {
    if (!this.slots.get(name)?.live) await this.refreshOne(name);
    const slot = this.slots.get(name);
    if (slot?.live) return slot.live;
    if (slot) {
      throw new BlindfetchError(
        'DATASET_UNAVAILABLE',
        `The dataset "${name}" could not be loaded. The server's log says why.`,
      );
    }
    const names = this.list().map((dataset) => dataset.manifest.name);
    const known = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none yet.';
    throw new BlindfetchError(
      'DATASET_UNKNOWN',
      `The server has no dataset named "${name}". ${known}`,
    );
  }

  async refresh(): Promise<void> {
    for (const name of new Set([...datasetNames(this.data), ...this.slots.keys()])) {
      await this.refreshOne(name);
    }
  }

  async close(): Promise<void> {
    for (const slot of this.slots.values()) {
      await slot.loading;
      slot.live?.retire();
    }
    this.slots.clear();
  }

  private async refreshOne(name: string): Promise<void> {
    const slot = this.slots.get(name) ?? {};
    if (slot.loading) return slot.loading;
    const file = currentFile(this.data, name);
    if (file === undefined) {
      slot.live?.retire();
      this.slots.delete(name);
      return;
    }
    const stat = statSync(file, { throwIfNoEntry: false });
    const identity = `${file} ${stat?.ino ?? 0} ${stat?.birthtimeMs ?? 0}`;
    if (identity === slot.tried) return;
    this.slots.set(name, slot);
    slot.tried = identity;
    slot.loading = this.load(name, file, slot).finally(() => (slot.loading = undefined));
    return slot.loading;
  }

  private async load(name: string, file: string, slot: Slot): Promise<void> {
    let store: Store | undefined;
    try {
      store = Store.open(file);
      const next = await LiveDataset.load(store, this.engine, this.keyCache);
      next.manifest.name = name; // The folder may have been renamed.
      slot.live?.retire();
      slot.live = next;
      this.log(`${name}: epoch ${next.manifest.epoch}, ${next.manifest.records} records`);
    } catch (error) {
      const outcome = slot.live ? 'the old epoch keeps serving' : 'not served';
      this.log(`${name}: ${outcome}. ${messageOf(error)}`);
    } finally {
      store?.close();
    }
  }
}
