/**
 * What ten times the input costs each importer, as a whole command. `INPUTS=csv,zone` picks some
 * inputs, and `SCALE=10` makes them larger.
 */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Input, INPUTS } from './import-inputs.ts';
import { runJson } from './programs.ts';
import { atMost, figure, heading, line } from './report.ts';

const PRINT_USAGE = `data:text/javascript,process.on('exit', () => console.log(JSON.stringify(process.resourceUsage())))`;
const TARGET = atMost(11, '×');

interface Cost {
  seconds: number;
  mebibytes: number;
}

/** CPU time, which other work on the machine disturbs less than it does the clock. */
function costOf(input: Input, count: number): Cost {
  const folder = mkdtempSync(join(tmpdir(), 'blindfetch-bench-'));
  try {
    input.write(join(folder, 'input'), count);
    // With one scheme at both sizes, the ratio is that of the import and not of a choice.
    const scheme = input.kind === 'files' ? 'auto' : 'spiral';
    const flags = [
      '--name',
      'n',
      '--kind',
      input.kind,
      '--scheme',
      scheme,
      '--data',
      join(folder, 'data'),
    ];
    const words = [
      '--import',
      PRINT_USAGE,
      'bin/blindfetch.js',
      'import',
      join(folder, 'input'),
      ...flags,
    ];
    const usage = runJson(process.execPath, words) as NodeJS.ResourceUsage;
    return {
      seconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
      mebibytes: usage.maxRSS / 1024,
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function imports(): void {
  const wanted = process.env.INPUTS?.split(',');
  const scale = Number(process.env.SCALE ?? 1);
  for (const [name, input] of Object.entries(INPUTS)) {
    if (wanted && !wanted.includes(name)) continue;
    const usual = scale * input.usual;
    heading(`Import: ${name}, at 1, ${usual} and ${10 * usual} records`);
    const costs = [costOf(input, 1), costOf(input, usual), costOf(input, 10 * usual)] as const;
    const [start, small, large] = costs;
    line('CPU time', costs.map(({ seconds }) => `${seconds.toFixed(1)} s`).join(', '));
    line('peak memory', costs.map(({ mebibytes }) => `${mebibytes.toFixed(0)} MiB`).join(', '));
    figure('ten times the input: time', large.seconds / small.seconds, '×', TARGET);
    // Starting up is much of the smaller run, and could hide a cost that grows too fast.
    const beyondStart = (large.seconds - start.seconds) / (small.seconds - start.seconds);
    figure('  less the time for one record', beyondStart, '×', TARGET);
    figure('ten times the input: memory', large.mebibytes / small.mebibytes, '×', TARGET);
  }
}
