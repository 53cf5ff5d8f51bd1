/**
 * From the first round's reply to the best documents. This runs between two requests, so the steps
 * that it takes follow from the manifest, and not from the scores.
 */
import { listsIn } from '../../protocol/search/rows.ts';
import {
  MAX_HITS,
  MAX_SLOTS,
  MAX_WORDS,
  type SearchSpec,
  WEIGHT_LEVELS,
} from '../../protocol/search/spec.ts';

export interface Ranked {
  slot: number;
  /** A sum of weights. Zero is no hit. */
  score: number;
}

/** Orders by score, and then puts the earlier slot first. */
const keyOf = (score: number, slot: number): number => score * MAX_SLOTS + (MAX_SLOTS - 1 - slot);

/** The largest keys, each once. */
function best(keys: Float64Array): Ranked[] {
  let ceiling = Infinity;
  return Array.from({ length: MAX_HITS }, () => {
    let top = 0;
    for (const key of keys) top = Math.max(top, key * Number(key < ceiling));
    ceiling = top;
    return { slot: MAX_SLOTS - 1 - (top % MAX_SLOTS), score: Math.floor(top / MAX_SLOTS) };
  });
}

export function rankScores(scores: Uint32Array): Ranked[] {
  return best(new Float64Array(scores).map(keyOf));
}

/** Takes each word's opened row, and its term's hash: -1 for padding. `sums` are all zero. */
export function rankPostings(
  spec: SearchSpec,
  words: { hash: number; row: DataView | undefined }[],
  sums = new Uint32Array(spec.titles.rows),
): Ranked[] {
  const depth = spec.depth ?? 0;
  const slots = new Float64Array(MAX_WORDS * depth);
  words.forEach(({ hash, row }, word) => {
    const postings = (row && listsIn(spec, row, hash)[0]?.postings) ?? [];
    for (let i = 0; i < depth; i++) {
      const posting = i < postings.length ? (postings[i] ?? 0) : 0;
      const slot = Math.floor(posting / WEIGHT_LEVELS) % sums.length;
      sums[slot] = (sums[slot] ?? 0) + (posting % WEIGHT_LEVELS);
      slots[word * depth + i] = slot;
    }
  });
  return best(slots.map((slot) => keyOf(sums[slot] ?? 0, slot)));
}

/** The time that ranking is given. It is waited out, since JavaScript keeps no constant time. */
export function rankingMs({ depth, scores, titles }: SearchSpec): number {
  if (depth === undefined) return Math.ceil(15 + titles.rows / 1000);
  return Math.ceil(15 + MAX_WORDS * (depth / 1000 + scores.rowBytes / 8192));
}
