/** WhisPIR at 1 GiB under each objective, and the paper's blocklist. */
import { hash } from 'node:crypto';
import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { connect, type LookupCost } from '../client/index.ts';
import { formatBytes } from '../protocol/bytes.ts';
import { importDataset } from '../server/import/pipeline.ts';
import { summary } from './family.ts';
import { ours, withServer } from './programs.ts';
import { atMost, figure, heading, line } from './report.ts';

/** The paper's table: 2^24 hashes of 32 bytes, in twice as many places. A check reads two. */
const PAPER_TABLE = { rows: 2 ** 25, size: 32 };

export function whispir(): void {
  heading('WhisPIR, 2^25 × 32 B, one thread');
  const own = ours('whispir', PAPER_TABLE, { runs: 5 });
  line('its own parameters', summary(own));
  figure('answer, in reads', own.serverMs / own.readMs, '', atMost(16, ''));
  const traffic = own.keyBytes + own.hintBytes + own.queryBytes + own.responseBytes;
  figure('all traffic', traffic / 1e6, ' MB', atMost(1, ' MB'));
  const pair = ours('whispir', PAPER_TABLE, { runs: 3, batch: 2 });
  figure('two queries under one key, each', pair.serverMs / pair.readMs, ' reads');
  for (const objective of ['latency', 'traffic']) {
    line(`--objective ${objective}`, summary(ours('whispir', PAPER_TABLE, { runs: 3, objective })));
  }
}

const link = (i: number): string => `site.example/${i}`;

function* hashes(count: number): Generator<string> {
  for (let first = 0; first < count; first += 4096) {
    const length = Math.min(4096, count - first);
    yield Array.from({ length }, (_, i) => `${hash('sha256', link(first + i))}\n`).join('');
  }
}

/** The same list as a dataset, through the importer and HTTP. `blocklist:20` takes 2^20 hashes. */
export async function whispirBlocklist(power = '24'): Promise<void> {
  heading(`A link check among 2^${power} hashes under WhisPIR, one thread`);
  const count = 2 ** Number(power);
  const data = mkdtempSync(join(tmpdir(), 'blindfetch-bench-'));
  try {
    const file = join(data, '.hashes');
    await pipeline(hashes(count), createWriteStream(file));
    const request = { files: [file], data, name: 'bench', scheme: 'whispir' };
    const { manifest, costs } = await importDataset({ ...request, kind: 'blocklist' });
    line('table', formatBytes(manifest.layout.rows * manifest.layout.rowBytes));
    line('memory', formatBytes(costs.memoryBytes));
    await withServer(['--data', data, '--threads', '1'], {}, async (url) => {
      const dataset = await connect(url, 'bench');
      const onCost = ({ sentBytes, receivedBytes, serverMs }: LookupCost): void => {
        const sizes = `${formatBytes(sentBytes)} up, ${formatBytes(receivedBytes)} down`;
        line('a link, in all of its 30 forms', `${sizes}, ${serverMs.toFixed(0)} ms on the server`);
      };
      for (const i of [count - 1, count]) {
        const { found } = await dataset.get(`https://${link(i)}`, { onCost });
        if (found !== i < count) throw new Error('a verdict was wrong');
      }
      await dataset.close();
    });
  } finally {
    rmSync(data, { recursive: true });
  }
}
