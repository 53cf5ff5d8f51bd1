/** Imports a dataset again when the files that it came from change. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.ts';
import type { ImportRequest } from '../import/pipeline.ts';
import { type Recipe, recipeOf, survey } from '../import/recipe.ts';
import { readDataset } from '../store/datasets.ts';
import { datasetNames } from '../store/folder.ts';

const LOOK_EVERY_MS = 1000;
/** Looking at a large folder may take this share of the time. */
const MAX_DUTY = 0.05;

export type Import = (request: ImportRequest, signal: AbortSignal) => Promise<unknown>;

/** Polling sees renames, links and network disks alike, which the system's events do not. */
export class Watcher {
  private readonly data: string;
  private readonly log: (line: string) => void;
  private readonly runImport: Import;
  private readonly stopping = new AbortController();
  /** By dataset: its files' stamp at the last look, and whether that stamp has been dealt with. */
  private readonly seen = new Map<string, { stamp: string; handled: boolean }>();

  constructor(data: string, log: (line: string) => void, runImport: Import) {
    this.data = data;
    this.log = log;
    this.runImport = runImport;
  }

  /** Resolves after `stop`. */
  async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const lookedMs = await this.look().catch((error: unknown) => {
        this.log(`Cannot watch ${this.data}: ${messageOf(error)}`);
        return LOOK_EVERY_MS;
      });
      const pause = Math.max(LOOK_EVERY_MS, lookedMs / MAX_DUTY);
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Ends an import that is running, which leaves its dataset as it was. */
  stop(): void {
    this.stopping.abort();
  }

  /** Looks at each dataset once, importing one at a time. Returns the time spent looking. */
  async look(): Promise<number> {
    let lookedMs = 0;
    for (const name of datasetNames(this.data)) {
      const start = performance.now();
      const recipe = await this.dueRecipe(name);
      lookedMs += performance.now() - start;
      if (recipe && !this.stopping.signal.aborted) await this.importAgain(name, recipe);
    }
    return lookedMs;
  }

  private read(name: string): { recipe: Recipe | undefined; written: boolean } | undefined {
    try {
      return readDataset(this.data, name, (store) => ({
        recipe: recipeOf(store),
        written: store.sql("SELECT json ->> 'revision' FROM manifest").pluck().get() !== null,
      }));
    } catch {
      return undefined; // The server reports a dataset that it cannot open.
    }
  }

  /** A change counts once the files have stood still from one look to the next. */
  private async dueRecipe(name: string): Promise<Recipe | undefined> {
    const { recipe, written } = this.read(name) ?? {};
    if (!recipe) return undefined;
    const { stamp, bytes } = await survey(recipe.request.files, this.data);
    const last = this.seen.get(name);
    if (!last) this.log(`${name}: watching ${describe(recipe.request.files)}`);
    this.seen.set(name, { stamp, handled: stamp === last?.stamp });
    if (stamp === recipe.stamp || stamp !== last?.stamp || last.handled) return undefined;
    if (bytes === 0) {
      this.log(`${name}: its source is empty or gone, so the old epoch keeps serving`);
    } else if (written) {
      this.log(
        `${name}: its source changed, but an import would discard writes; import it by hand`,
      );
    } else {
      return recipe;
    }
    return undefined;
  }

  private async importAgain(name: string, { request }: Recipe): Promise<void> {
    this.log(`${name}: its source changed; importing`);
    try {
      await this.runImport({ ...request, data: this.data, name }, this.stopping.signal);
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      this.log(`${name}: the old epoch keeps serving. ${messageOf(error)}`);
    }
  }
}

function describe([first = '', ...more]: readonly string[]): string {
  return more.length > 0 ? `${first} and ${more.length} more` : first;
}
