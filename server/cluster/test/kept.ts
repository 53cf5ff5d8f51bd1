import type { TableSpec } from '../../engine/schemes.ts';
import { Split } from '../../engine/split.ts';

/** What a file `format-N.gz` holds. */
export interface Kept {
  messages: { subject: string; data: Uint8Array }[];
  cuts: { spec: TableSpec; cut: number[][][] }[];
}

/** Where a table is cut, for a few counts of shards. Stored shards depend on it. */
export function cutOf(spec: TableSpec): number[][][] {
  return [2, 3, 7].map((shards) =>
    new Split(spec, shards).shares.map((one) => [
      one.begin,
      one.end,
      one.lineBytes,
      one.stripeRowBytes,
    ]),
  );
}
