/** The datasets being served. It follows the data folder. */
import { BlindfetchError } from '../protocol/errors.ts';
import type { Receipt } from '../protocol/writes.ts';
import { Keeper, type Surroundings, unavailable } from './keeper.ts';
import type { LiveDataset } from './live-dataset.ts';
import { currentFile, datasetNames } from './store/folder.ts';
import type { RawChange } from './writes/changes.ts';

export class Catalog {
  private readonly keepers = new Map<string, Keeper>();
  private readonly around: Surroundings;
  private closed = false;

  constructor(around: Surroundings) {
    this.around = around;
  }

  /** Names of datasets that are in the folder but are not being served. */
  get unavailable(): string[] {
    return datasetNames(this.around.data).filter((name) => !this.keepers.get(name)?.live);
  }

  serves(name: string): boolean {
    return this.keepers.get(name)?.live !== undefined;
  }

  list(): LiveDataset[] {
    return [...this.keepers.keys()].sort().flatMap((name) => this.keepers.get(name)?.live ?? []);
  }

  /** Waits only for a dataset that has no epoch to serve yet. */
  async find(name: string): Promise<LiveDataset> {
    const serving = this.keepers.get(name)?.live;
    if (serving) return serving;
    const keeper = this.requireKeeper(name);
    await keeper.refresh();
    if (!keeper.live) throw unavailable(name);
    return keeper.live;
  }

  /** The newest store of a dataset. */
  fileOf(name: string): string {
    const file = currentFile(this.around.data, name);
    if (file === undefined) throw unavailable(name);
    return file;
  }

  async write(name: string, changes: RawChange[]): Promise<Receipt> {
    return this.requireKeeper(name).write(changes);
  }

  /** One dataset at a time, so that each sees what memory the others have left. */
  async refresh(): Promise<void> {
    for (const name of new Set([...datasetNames(this.around.data), ...this.keepers.keys()])) {
      if (!this.closed) await this.keeperOf(name).refresh();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.keepers.values()].map((keeper) => keeper.close()));
  }

  private keeperOf(name: string): Keeper {
    const keeper = this.keepers.get(name) ?? new Keeper(name, this.around);
    this.keepers.set(name, keeper);
    return keeper;
  }

  private requireKeeper(name: string): Keeper {
    if (currentFile(this.around.data, name) !== undefined) return this.keeperOf(name);
    const names = datasetNames(this.around.data);
    const known = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none yet.';
    throw new BlindfetchError(
      'DATASET_UNKNOWN',
      `The server has no dataset named "${name}". ${known}`,
    );
  }
}
