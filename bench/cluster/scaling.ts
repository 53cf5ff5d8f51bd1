/** One table in this process, on one worker, and on two. */
import { median } from '../../server/cli/measure.ts';
import { Engine } from '../../server/engine/engine.ts';
import { PreparedTable } from '../../server/engine/prepared-table.ts';
import { onWorkers, totalMs } from '../../server/import/plan/cluster-model.ts';
import type { Shape } from '../programs.ts';
import { atMost, figure, heading } from '../report.ts';
import { raceAgainstRead } from '../threads.ts';
import { makeBed, Specimen, withNats } from './bed.ts';

const CASES: Record<string, Shape & { runs: number }> = {
  packed: { rows: 2 ** 22, size: 256, runs: 61 },
  spiral: { rows: 2 ** 22, size: 256, runs: 31 },
  // A gibibyte of these would take most of a minute for each answer.
  pantheon: { rows: 2 ** 19, size: 256, runs: 3 },
};

function spreadOf(times: number[]): number {
  const mean = times.reduce((sum, ms) => sum + ms, 0) / times.length;
  return (
    Math.sqrt(times.reduce((sum, ms) => sum + (ms - mean) ** 2, 0) / (times.length - 1)) / mean
  );
}

async function compare(url: string, scheme: string, shape: Shape & { runs: number }) {
  heading(`A cluster: ${scheme}, ${shape.rows} × ${shape.size} B`);
  const specimen = await Specimen.of(scheme, shape, 2);
  const { spec, records, upload, query } = specimen;
  const [table, one] = await Promise.all([
    PreparedTable.prepare(spec, new Engine(1), records.writeRows),
    makeBed(url, specimen, 1),
  ]);
  const two = await makeBed(url, specimen, 2);
  const keys = upload.length > 0 ? await table.loadKeys(upload) : undefined;
  const alone = async () => (await table.answer([{ keys, query: query.message }]))[0];
  const all = [() => one.ask(), () => two.ask(), alone];
  for (const ask of all) specimen.check(await ask());
  const shard = () => two.askFirstShard();
  const { times, report } = await raceAgainstRead(spec, shape.runs, [...all, shard]);
  const [oneMs = NaN, twoMs = NaN, aloneMs = NaN, shardMs = NaN] = times.map(median);
  figure('in this process, one thread', aloneMs, ' ms');
  figure('one worker', oneMs, ' ms');
  figure('two workers', twoMs, ' ms');
  figure('one of the two, while the other rests', shardMs, ' ms');
  figure('one worker, over this process', 100 * (oneMs / aloneMs - 1), '%', atMost(15, '%'));
  figure('two workers, faster than one', oneMs / twoMs, '×');
  figure("the model's time for one", totalMs(onWorkers(spec, aloneMs, 1)), ' ms');
  figure("the model's time for two", totalMs(onWorkers(spec, aloneMs, 2)), ' ms');
  figure("the spread of one worker's times", 100 * spreadOf(times[0] ?? []), '%');
  figure("one worker's memory", Math.max(...one.memoryBytes()) / 2 ** 20, ' MiB');
  figure('the larger of two workers', Math.max(...two.memoryBytes()) / 2 ** 20, ' MiB');
  report();
  table.release();
  await Promise.all([one.close(), two.close()]);
}

export async function clusterScaling(...schemes: string[]): Promise<void> {
  for (const [scheme, shape] of Object.entries(CASES)) {
    if (schemes.length > 0 && !schemes.includes(scheme)) continue;
    await withNats((url) => compare(url, scheme, shape));
  }
}
