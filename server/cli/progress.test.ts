import { expect, it, onTestFinished, vi } from 'vitest';
import { formatDuration, ProgressBar } from './progress.ts';

const MiB = 1 << 20;

/** What is written as a resumed job goes on at 1 MiB a second. */
function drawn(isTTY: boolean, total: number | undefined): string[] {
  vi.stubEnv('TERM', 'xterm');
  onTestFinished(() => void vi.unstubAllEnvs());
  const written: string[] = [];
  let now = 0;
  const bar = new ProgressBar(
    { isTTY, columns: 80, write: (text) => written.push(text) },
    () => now,
  );
  for (; now <= 10_000; now += 50) {
    bar.show({ label: 'Reading', done: (40 + now / 1000) * MiB, total, unit: 'bytes' });
  }
  bar.clear();
  return written;
}

it('redraws one line with the time left on a terminal, and leaves it clear', () => {
  const written = drawn(true, 100 * MiB);
  expect(written).toHaveLength(102);
  expect(written[0]).not.toMatch('left');
  expect(written.at(-2)).toMatch(/Reading +█{12}░{12} +50% +50\S* MiB of 100\S* MiB +50 s left$/);
  expect(written.at(-1)).toBe('\r\x1b[K');
});

it('writes a plain line now and then to a log, and guesses no time for a pipe', () => {
  expect(drawn(false, 100 * MiB)).toEqual([expect.stringMatching(/^Reading +50% .* 50 s left\n$/)]);
  expect(drawn(false, undefined)).toEqual([expect.stringMatching(/^Reading +50\S* MiB\n$/)]);
  expect([10, 600_000, 7_260_000].map(formatDuration)).toEqual(['1 s', '10 min', '2 h 1 min']);
});
