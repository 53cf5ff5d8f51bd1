/** Whether a set becomes a Bloom filter, and under which scheme. */
import { BlindfetchError } from '../../protocol/errors.ts';
import { keyRulesFor } from '../../protocol/kinds/index.ts';
import { chooseTable, smallestCosts } from '../engine/schemes.ts';
import { capacityFor, chooseFilter, takesBytesOnly } from '../layout/filter-sizing.ts';
import { type Plan, plan } from '../plan/planner.ts';
import type { Wishes } from './forecast.ts';

const USUAL_RATE = 1e-4;
/** A larger set becomes a filter unless the operator says otherwise. */
const MAX_EXACT_KEYS = 1_000_000;

export interface FilterWishes extends Wishes {
  kind: string;
  /** Zero asks for exact records, however many. */
  falsePositiveRate?: number | undefined;
}

/**
 * The rate of the filter that `count` keys become, or undefined where they stay exact. With a count
 * of Infinity, it tells whether any input could become a filter.
 */
export function filterRate(wishes: FilterWishes, count: number): number | undefined {
  const { kind, scheme, falsePositiveRate: rate } = wishes;
  if (rate === 0) return undefined;
  if (!keyRulesFor(kind).mayBeFilter) {
    if (rate === undefined) return undefined;
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      `A ${kind} dataset is exact: it has no false positives.`,
    );
  }
  if (scheme !== 'auto' && smallestCosts(scheme).tagBytes > 0) return rate;
  const needed = count > MAX_EXACT_KEYS || (scheme !== 'auto' && takesBytesOnly(scheme));
  return rate ?? (needed ? USUAL_RATE : undefined);
}

export function planFilter(count: number, rate: number, wishes: Wishes): Promise<Plan> {
  const { scheme, objective, workers, dryRun: thorough } = wishes;
  return plan({
    scheme,
    objective,
    workers,
    thorough,
    untimed: scheme !== 'auto' && !thorough,
    tableFor(name) {
      const { rows, rowBytes } = chooseFilter(name, capacityFor(count), rate);
      return chooseTable(name, rows, rowBytes);
    },
  });
}
