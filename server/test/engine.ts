import { onTestFinished, vi } from 'vitest';
import type { Engine } from '../engine/engine.ts';

/** Keeps the engine busy until the result is called. */
export function occupy(engine: Engine): () => void {
  let free!: () => void;
  const freed = new Promise<void>((resolve) => (free = resolve));
  void engine.inTurnAlways(() => freed);
  onTestFinished(free);
  return free;
}

/** Waits for a condition, for as long as a loaded machine may need. */
export async function until(condition: () => unknown): Promise<void> {
  await vi.waitUntil(condition, { timeout: 60_000, interval: 5 });
}
