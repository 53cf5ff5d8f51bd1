import { smallestCosts } from '../engine/schemes.ts';
import { numberedRowSource, runRowSource } from './row-source.ts';
import { buildRows } from './row-build.ts';
import { updateRows } from './row-update.ts';
import { buildRuns } from './run-build.ts';
import { updateRuns } from './run-update.ts';
import type { Placer } from './types.ts';

const NUMBERED_ROWS: Placer = {
  build: buildRows,
  update: updateRows,
  rowSource: numberedRowSource,
};
const TAGGED_RUNS: Placer = { build: buildRuns, update: updateRuns, rowSource: runRowSource };

export function placerFor(scheme: string): Placer {
  return smallestCosts(scheme).tagBytes > 0 ? TAGGED_RUNS : NUMBERED_ROWS;
}
