/** What the scans of one wallet have found so far. */
import type { LookupResult } from '../../../client/browser.ts';
import { BlindfetchError } from '../../../protocol/errors.ts';
import { satoshisOf } from './amounts.ts';
import type { Derived } from './derive.ts';
import type { Wallet } from './sources.ts';

/** BIP 44: a wallet leaves no more unused addresses in a row than this. */
export const GAP_LIMIT = 20;

export interface Row extends Derived {
  /** Undefined where the dataset has no entry, which is not a balance of zero. */
  satoshis?: bigint;
}

export interface Scan {
  wallet: Wallet;
  /** How many windows have been looked up. */
  windows: number;
  rows: Row[];
}

export function extended(scan: Scan, asked: Derived[], results: LookupResult[]): Scan {
  const rows = asked.map((slot, i): Row => {
    const result = results[i];
    if (!result?.found) return slot;
    const satoshis = satoshisOf(result.value);
    if (satoshis !== undefined) return { ...slot, satoshis };
    throw new BlindfetchError('CORRUPT', 'The reply is corrupt: a record is not an amount.');
  });
  return { ...scan, windows: scan.windows + 1, rows: [...scan.rows, ...rows] };
}

/** An address that was entered and also derived counts once. */
export function distinctRows({ rows }: Scan): Row[] {
  return [...new Map(rows.map((row) => [row.address, row])).values()];
}

export function totalOf(scan: Scan): bigint {
  return distinctRows(scan).reduce((sum, { satoshis = 0n }) => sum + satoshis, 0n);
}

/** Entries of a pasted list that no window has reached yet. */
export function unscannedOf({ wallet, rows }: Scan): number {
  return wallet.singles.length - rows.filter(({ range }) => range === undefined).length;
}

/** Whether any range ends in fewer than `GAP_LIMIT` addresses without an entry. */
export function withinGap({ wallet, rows }: Scan): boolean {
  return wallet.ranges.some((_, range) => {
    const own = rows.filter((row) => row.range === range);
    return own.length - 1 - own.findLastIndex((row) => row.satoshis !== undefined) < GAP_LIMIT;
  });
}
