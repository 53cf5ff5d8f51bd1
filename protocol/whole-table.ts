/** When a call fetches every row instead of asking for its own. No key has a part in that choice. */
import { callCost } from './batches.ts';
import { widthOf } from './fanout.ts';
import { LIMITS } from './limits.ts';
import type { LayoutSpec, Manifest } from './manifest.ts';

/** A call that moves no more than this is left as it is. */
const CHEAP_CALL_BYTES = 2 << 20;
/** Under a keyed scheme, each row starts with the digest of its run. */
export const TAG_BYTES = 8;

type Sizes = Parameters<typeof callCost>[0];

export function tableBytes(layout: Pick<LayoutSpec, 'rows' | 'rowBytes'>, keyed: boolean): number {
  return layout.rows * (layout.rowBytes + (keyed ? TAG_BYTES : 0));
}

/** The queries and replies of a call of so many keys, each of which fetches `parts` rows. */
export function callBytes(
  manifest: Manifest,
  sizes: Sizes,
  keys: number,
  parts: number,
  aliasSizes: Sizes = sizes,
): { sentBytes: number; receivedBytes: number } {
  const lookups = keys * widthOf(manifest);
  const aliases = callCost(aliasSizes, manifest.layout.indirect ? lookups : 0);
  const values = callCost(sizes, lookups, parts);
  return {
    sentBytes: aliases.sentBytes + values.sentBytes,
    receivedBytes: aliases.receivedBytes + values.receivedBytes,
  };
}

export function prefersTable(call: number, table: number): boolean {
  return call > CHEAP_CALL_BYTES && call > table && table <= LIMITS.wholeTableBytes;
}
