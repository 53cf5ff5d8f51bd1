/** How many queries travel, and are answered, together. */
import { widthOf } from './fanout.ts';
import { LIMITS } from './limits.ts';
import type { Manifest } from './manifest.ts';

/** Schemes that answer several queries in one pass over the table. */
const SHARING_SCHEMES = ['simple', 'double', 'packed'];

/** The most queries in one pass. */
export function batchSizeOf(scheme: string): number {
  return SHARING_SCHEMES.includes(scheme) ? LIMITS.batch : 1;
}

/** The most items in a query message: those of one pass, and never less than a whole lookup. */
export function maxQueryItems(
  manifest: Manifest,
  sizes: { queryBytes: number; responseBytes: number },
): number {
  const fit = Math.floor(LIMITS.messageBytes / Math.max(sizes.queryBytes, sizes.responseBytes));
  const whole = manifest.layout.parts * widthOf(manifest);
  return Math.max(whole, Math.min(batchSizeOf(manifest.scheme), fit));
}
