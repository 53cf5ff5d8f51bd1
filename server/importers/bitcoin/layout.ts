import { listNames, requireColumn } from '../input/columns.ts';
import { Malformed } from '../input/faults.ts';
import { filledWidth, type Row } from '../input/table.ts';
import type { ImportOptions } from '../types.ts';
import { looksLikeAmount, unitIn, type Unit } from './amount.ts';

/** Where a table keeps its addresses and amounts. */
export interface Layout {
  address: number;
  amount: number;
  /** The most cells that a row may fill. */
  width: number;
  /** The unit that `--unit` or the header gives. */
  unit: Unit | undefined;
}

/** Loose on purpose: a mistyped address is a fault in a row of data, not a title. */
function looksLikeAddress(cell: string): boolean {
  return /^(?:bitcoin:)?(?=.*\d)[a-z0-9-]{25,}$/i.test(cell.trim());
}

/** The header, if there is one, and the first row of data. */
export function findStart(head: readonly Row[]): { header?: Row | undefined; first?: Row } {
  const isHeader = ({ cells }: Row): boolean =>
    filledWidth(cells) > 1 && !cells.some(looksLikeAmount);
  const anchor = head.findIndex(({ cells }) => cells.some(looksLikeAddress));
  const above = anchor < 0 ? head : head.slice(0, anchor);
  const headers = above.filter(isHeader);
  const header =
    headers.findLast(({ cells }) => cells.some((cell) => /addr/i.test(cell))) ?? headers.at(-1);
  const first = header
    ? head[head.indexOf(header) + 1]
    : head.find(({ cells }) => cells.some(looksLikeAmount) || cells.some(looksLikeAddress));
  return first ? { header, first } : { header };
}

/** The one column that the first test to single one out accepts. */
function singleOut(
  columns: readonly number[],
  tests: readonly ((column: number) => boolean)[],
): number | undefined {
  return tests.map((test) => columns.filter(test)).find((found) => found.length === 1)?.[0];
}

export function findLayout(
  header: Row | undefined,
  first: Row | undefined,
  options: ImportOptions,
): Layout {
  const names = header?.cells.map((name) => name.trim()) ?? [];
  const cells = first?.cells ?? [];
  const width = filledWidth(header ? names : cells);
  if (width < 2) {
    throw new Malformed('no row holds both an address and an amount', 'give each its own column');
  }
  const named = (pattern: RegExp) => (column: number) => pattern.test(names[column] ?? '');
  const holds = (test: (cell: string) => boolean) => (column: number) => test(cells[column] ?? '');

  function choose(flag: 'key' | 'value', what: string, guess: number | undefined): number {
    const wanted = options[flag];
    if (wanted !== undefined && header) return requireColumn(names, wanted, `--${flag}`);
    if (wanted !== undefined) {
      throw new Malformed(`--${flag} names a column, but the file has no header`, 'leave it out');
    }
    if (guess !== undefined) return guess;
    throw new Malformed(
      `it is not clear which column holds the ${what}`,
      header ? `give --${flag} one of ${listNames(names)}` : `add a header row and pass --${flag}`,
    );
  }

  const columns = Array.from({ length: width }, (_, column) => column);
  const addressTests = [holds(looksLikeAddress), named(/^address$/i), named(/addr/i)];
  const address = choose('key', 'addresses', singleOut(columns, addressTests));
  const amountTests = [
    () => true,
    named(/^(?!.*(?:usd|eur|gbp|[$€£%])).*balance/i),
    named(/^(?!.*(?:usd|eur|gbp|[$€£%])).*(?:amount|value|btc|satoshi|\bsats?\b)/i),
    holds(looksLikeAmount),
  ];
  const others = columns.filter((column) => column !== address);
  const amount = choose('value', 'amounts', singleOut(others, amountTests));
  return { address, amount, width, unit: options.unit ?? unitIn(names[amount] ?? '') };
}
