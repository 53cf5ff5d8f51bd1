/** How many queries travel, and are answered, together. */
import { widthOf } from './fanout.ts';
import { LIMITS } from './limits.ts';
import type { Manifest } from './manifest.ts';

interface QuerySizes {
  queryBytes: number;
  responseBytes: number;
  sharedBytes: number;
  batch: number;
}

/** Where queries carry a key, one serves this many of a message's items, and the first holds it. */
export function queriesPerKey({ sharedBytes, batch }: QuerySizes): number {
  return sharedBytes > 0 ? batch : 1;
}

export function queryItemBytes(sizes: QuerySizes): (item: number) => number {
  return (item) => sizes.queryBytes - (item % queriesPerKey(sizes) === 0 ? 0 : sizes.sharedBytes);
}

/** The most items in a query message: those of one pass, and never less than a whole lookup. */
export function maxQueryItems(manifest: Manifest, sizes: QuerySizes): number {
  const fit = Math.floor(LIMITS.messageBytes / Math.max(sizes.queryBytes, sizes.responseBytes));
  const whole = manifest.layout.parts * widthOf(manifest);
  return Math.max(whole, Math.min(sizes.batch, LIMITS.batch, fit));
}
