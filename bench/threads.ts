/** What a second core gains an answer, against what it gains a plain read of as much memory. */
import { median } from '../server/cli/measure.ts';
import { nativeAsync } from '../server/engine/addon.ts';
import { Engine } from '../server/engine/engine.ts';
import { PreparedTable } from '../server/engine/prepared-table.ts';
import { costsOf, type TableSpec } from '../server/engine/schemes.ts';
import { race, Specimen } from './cluster/bed.ts';
import type { Shape } from './programs.ts';
import { atLeast, figure, heading } from './report.ts';

const CASES: [scheme: string, shape: Shape][] = [
  ['spiral', { rows: 2 ** 20, size: 256 }],
  ['spiral', { rows: 2 ** 14, size: 30_000 }],
  ['packed', { rows: 2 ** 22, size: 256 }],
];

const TURNS = 7;

/**
 * Races `all`, whose first two are the same work on one core and on two. What a virtual machine's
 * second core gains changes from second to second, so the race and the read take turns. Returns
 * the times, and what prints the comparison.
 */
export async function raceAgainstRead(
  spec: TableSpec,
  runs: number,
  all: (() => Promise<unknown>)[],
): Promise<{ times: number[][]; report: () => void }> {
  const [times, reads, shares] = [all.map((): number[] => []), [] as number[], [] as number[]];
  for (let turn = 0; turn < Math.min(TURNS, runs); turn++) {
    const some = await race(Math.ceil(runs / TURNS), all);
    const read = await nativeAsync((addon) => addon.readGain(costsOf(spec).memoryBytes, 2));
    const [oneMs = NaN, twoMs = NaN] = some.map(median);
    some.forEach((list, i) => times[i]?.push(...list));
    reads.push(read);
    shares.push(oneMs / twoMs / read);
  }
  function report(): void {
    figure('a plain read, two threads against one', median(reads), '×');
    figure('our share of that gain', 100 * median(shares), '%', atLeast(90, '%'));
  }
  return { times, report };
}

async function compare(scheme: string, shape: Shape): Promise<void> {
  heading(`Two threads: ${scheme}, ${shape.rows} × ${shape.size} B`);
  const specimen = await Specimen.of(scheme, shape);
  const { spec, records, upload, query } = specimen;
  const sides = await Promise.all(
    [1, 2].map(async (threads) => {
      const table = await PreparedTable.prepare(spec, new Engine(threads), records.writeRows);
      const keys = upload.length > 0 ? await table.loadKeys(upload) : undefined;
      return { table, ask: () => table.answer([{ keys, query: query.message }]) };
    }),
  );
  for (const { ask } of sides) specimen.check((await ask())[0]);
  const { times, report } = await raceAgainstRead(
    spec,
    49,
    sides.map(({ ask }) => ask),
  );
  for (const { table } of sides) table.release();
  const [oneMs = NaN, twoMs = NaN] = times.map(median);
  figure('one thread', oneMs, ' ms');
  figure('two threads against one', oneMs / twoMs, '×');
  report();
}

/** `threads:spiral` runs that scheme alone. */
export async function threads(...only: string[]): Promise<void> {
  for (const [scheme, shape] of CASES) {
    if (only.length === 0 || only.includes(scheme)) await compare(scheme, shape);
  }
}
