/** How many queries travel, and are answered, together. */
import { widthOf } from './fanout.ts';
import { LIMITS } from './limits.ts';
import type { Manifest } from './manifest.ts';

/** The most items in a query message: those of one pass, and never less than a whole lookup. */
export function maxQueryItems(
  manifest: Manifest,
  sizes: { queryBytes: number; responseBytes: number; batch: number },
): number {
  const fit = Math.floor(LIMITS.messageBytes / Math.max(sizes.queryBytes, sizes.responseBytes));
  const whole = manifest.layout.parts * widthOf(manifest);
  return Math.max(whole, Math.min(sizes.batch, LIMITS.batch, fit));
}
