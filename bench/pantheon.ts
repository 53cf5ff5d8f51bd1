/** Pantheon against its paper's algorithm on SEAL, and against ten times the keys. */
import { messageOf } from '../protocol/errors.ts';
import { onSeal, ours, type Shape } from './programs.ts';
import { atLeast, atMost, figure, heading, line } from './report.ts';

const SHAPE: Shape = { rows: 32_768, size: 256 };

export function pantheon(): void {
  heading(`Pantheon, ${SHAPE.rows} keys × ${SHAPE.size} B`);
  const best = ours('pantheon', SHAPE);
  const avx2 = ours('pantheon', SHAPE, { isa: 'avx2', runs: 5 });
  figure(`answer, one thread, ${best.isa}`, best.serverMs, ' ms');
  figure(
    'answer, one thread, without IFMA',
    ours('pantheon', SHAPE, { isa: 'avx512-plain', runs: 5 }).serverMs,
    ' ms',
  );
  figure(`answer, one thread, capped at ${avx2.isa}`, avx2.serverMs, ' ms');
  figure('answer, two threads', ours('pantheon', SHAPE, { threads: 2 }).serverMs, ' ms');
  figure('keys', best.keyBytes / 1e6, ' MB', atMost(32, ' MB'));
  figure('query', best.queryBytes / 1e6, ' MB', atMost(3, ' MB'));
  figure('reply', best.responseBytes / 1e6, ' MB', atMost(0.6, ' MB'));
  figure("memory, with one client's keys", best.memoryBytes / 2 ** 20, ' MiB');
  figure('WASM key generation', best.keygenMs, ' ms');
  figure('WASM query + decode', best.queryMs + best.decodeMs, ' ms');
  const larger = ours('pantheon', { ...SHAPE, rows: 10 * SHAPE.rows }, { runs: 3 });
  figure('ten times the keys, time', larger.serverMs / best.serverMs, '×', atMost(11, '×'));
  figure('ten times the keys, memory', larger.memoryBytes / best.memoryBytes, '×', atMost(11, '×'));
  try {
    const baselineMs = onSeal('pantheon', SHAPE.rows, SHAPE.size).serverMs;
    figure("the paper's algorithm on SEAL", baselineMs, ' ms');
    figure(`faster than that, ${best.isa}`, baselineMs / best.serverMs, '×', atLeast(10, '×'));
    figure(`faster than that, ${avx2.isa}`, baselineMs / avx2.serverMs, '×');
  } catch (error) {
    line('SEAL', `not measured, so no ratio (it needs Python with venv). ${messageOf(error)}`);
  }
}
