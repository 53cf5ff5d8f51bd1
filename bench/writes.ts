/** A write into 2^20 records, from its request until it is visible, through the real server. */
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Admin, connect } from '../client/index.ts';
import { median } from '../server/cli/measure.ts';
import { runJson, withServer } from './programs.ts';
import { atMost, figure, heading } from './report.ts';

const RECORDS = 2 ** 20;
const BURST = 100;

const value = (): string => randomBytes(32).toString('hex');

async function elapsed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function timeWrites(scheme: string, url: string, token: string): Promise<void> {
  const admin = new Admin(url, token);
  const dataset = await connect(url, 'bench');
  await dataset.prepare();
  const [puts, lookups]: [number[], number[]] = [[], []];
  for (let i = 0; i < (scheme === 'pantheon' ? 2 : 9); i++) {
    const [key, written] = [`new-${i}`, value()];
    puts.push(await elapsed(() => admin.put('bench', key, written)));
    // This lookup also fetches the hint's delta, where there is one, so the next is the one timed.
    const result = await dataset.get(key);
    if (!result.found || result.value !== written) throw new Error('a write was not visible');
    if (i > 0) lookups.push(await elapsed(() => dataset.get(key)));
  }
  const keys = Array.from({ length: BURST }, (_, i) => `burst-${i}`);
  const burstMs = await elapsed(() =>
    Promise.all(keys.map((key) => admin.put('bench', key, value()))),
  );
  await dataset.close();
  figure(`${scheme}, one lookup`, median(lookups), ' ms');
  figure(`${scheme}, one new key`, median(puts), ' ms');
  figure(`${scheme}, that in lookups`, median(puts) / median(lookups), '', atMost(20, ''));
  figure(`${scheme}, each of ${BURST} concurrent writes`, burstMs / BURST, ' ms');
}

export async function writes(): Promise<void> {
  heading('Writes into 2^20 records of 64 B, one thread');
  const data = mkdtempSync(join(tmpdir(), 'blindfetch-bench-'));
  const file = join(data, 'records.csv');
  const token = value();
  const command = (...words: string[]): string[] => [
    'bin/blindfetch.js',
    ...words,
    '--data',
    data,
    '--json',
  ];
  try {
    writeFileSync(
      file,
      `key,value\n${Array.from({ length: RECORDS }, (_, i) => `key-${i},${value()}\n`).join('')}`,
    );
    for (const scheme of ['spiral', 'packed', 'simple', 'pantheon']) {
      runJson(process.execPath, command('import', file, '--name', 'bench', '--scheme', scheme));
      await withServer(
        ['--data', data, '--threads', '1'],
        { BLINDFETCH_ADMIN_TOKEN: token },
        (url) => timeWrites(scheme, url, token),
      );
    }
  } finally {
    rmSync(data, { recursive: true });
  }
}
