/** What a visitor's text asks to be scanned. It is plain data, so that a worker can take it. */

export const ADDRESS_TYPES = {
  pkh: 'Legacy (1…)',
  'sh-wpkh': 'Nested SegWit (3…)',
  wpkh: 'Native SegWit (bc1q…)',
  tr: 'Taproot (bc1p…)',
} as const;

export type AddressType = keyof typeof ADDRESS_TYPES;

export interface KeySource {
  type: AddressType;
  /** SEC 1 form. */
  publicKey: Uint8Array;
  /** A plain key has none, and no path. */
  chainCode?: Uint8Array;
  path: number[];
}

export interface Wallet {
  /** Addresses, and keys that stand for one address each. */
  singles: (string | KeySource)[];
  /** Each stands for the addresses of its children 0, 1, 2 and so on. */
  ranges: KeySource[];
}

/** Every scan looks up this many addresses, whatever was entered and whatever was found. */
export const WINDOW = 40;

export interface Slot {
  /** Which of the wallet's ranges, or undefined for one of its singles. */
  range?: number;
  index: number;
}

/** The ranges and the list take turns, and the scans are consecutive windows on that order. */
export function windowOf({ singles, ranges }: Wallet, scan: number): Slot[] {
  const slots: Slot[] = [];
  const end = (scan + 1) * WINDOW;
  for (
    let index = 0;
    slots.length < end && (ranges.length > 0 || index < singles.length);
    index++
  ) {
    if (index < singles.length) slots.push({ index });
    slots.push(...ranges.map((_, range) => ({ range, index })));
  }
  return slots.slice(scan * WINDOW, end);
}
