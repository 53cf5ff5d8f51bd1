/**
 * The public map from a term to its row of the first round's table. Writes only append to it, so a
 * client fetches the whole once and then what is new. docs/search.md lays it out.
 */
import { sha256 } from '@noble/hashes/sha2.js';
import { type Bytes, joinBytes, toUtf8, viewOf } from '../bytes.ts';
import { BlindfetchError } from '../errors.ts';
import type { SearchSpec } from './spec.ts';

/** A download starts with a checksum of the whole dictionary. */
export const DICTIONARY_CHECKSUM_BYTES = 16;
export const HASH_BYTES = 8;
/** What an unknown term selects: nothing. */
export const NO_ROW = 2 ** 32 - 1;
/** An unknown term matches a known one once in this many times. */
const SPREAD = 2 ** 16;

/** A whole number below 2^53. Terms with equal hashes are one term. */
export function hashTerm(indexId: string, term: string): number {
  const digest = viewOf(sha256(toUtf8(indexId + term)));
  return (digest.getUint32(0, true) >>> 11) * 2 ** 32 + digest.getUint32(4, true);
}

const shorten = (hash: number, range: number): number =>
  Math.floor((hash / 2 ** 53) * range * SPREAD);

export function encodeHashes(hashes: Iterable<number>): Bytes {
  return new Uint8Array(Float64Array.from(hashes).buffer);
}

function decodeHashes(bytes: Uint8Array): Float64Array {
  const whole = bytes.length - (bytes.length % HASH_BYTES);
  return new Float64Array(Uint8Array.from(bytes.subarray(0, whole)).buffer);
}

/**
 * Exact mode's dictionary, for a table of `rows` terms: a Rice code of the gaps between short
 * hashes, then whole hashes for those that share a short one. `order` gives each row's hash.
 */
export function encodeTerms(
  sorted: Iterable<number>,
  rows: number,
): { bytes: Bytes; entries: number; order: number[] } {
  const [coded, others, gaps]: [number[], number[], number[]] = [[], [], []];
  let last = -1;
  for (const hash of sorted) {
    const short = shorten(hash, rows);
    (short === last ? others : coded).push(hash);
    if (short !== last) gaps.push(short - last - 1);
    last = short;
  }
  const unary = new Uint8Array(Math.ceil((gaps.length + rows) / 8));
  let bit = 0;
  for (const gap of gaps) {
    bit += Math.floor(gap / SPREAD);
    unary[bit >> 3] = (unary[bit >> 3] ?? 0) | (1 << (bit++ & 7));
  }
  const lows = new Uint8Array(Uint16Array.from(gaps, (gap) => gap % SPREAD).buffer);
  const bytes = joinBytes([lows, unary.subarray(0, Math.ceil(bit / 8)), encodeHashes(others)]);
  return { bytes, entries: coded.length, order: coded.concat(others) };
}

function corrupt(): BlindfetchError {
  return new BlindfetchError('CORRUPT', 'The search dictionary does not fit the manifest.');
}

function decodeTerms(bytes: Uint8Array, entries: number): { shorts: Float64Array; end: number } {
  if (2 * entries > bytes.length) throw corrupt();
  const [shorts, lows] = [new Float64Array(entries), viewOf(bytes)];
  let bit = 16 * entries;
  for (let i = 0, last = -1; i < entries; i++, bit++) {
    for (; ((bytes[bit >> 3] ?? 1) & (1 << (bit & 7))) === 0; bit++) {
      if (bit >= 8 * bytes.length) throw corrupt();
      last += SPREAD;
    }
    shorts[i] = last += 1 + lows.getUint16(2 * i, true);
  }
  return { shorts, end: Math.ceil(bit / 8) };
}

/** The place of the last entry that is at most `value`, or 0. Its steps follow the length alone. */
function lastAtMost(sorted: Float64Array, value: number): number {
  let at = 0;
  for (let span = sorted.length; span > 1; span -= span >> 1) {
    at += (span >> 1) * Number((sorted[at + (span >> 1)] ?? 0) <= value);
  }
  return at;
}

/** Gives the row of a term's hash. */
export type Dictionary = (hash: number) => number;

export function openDictionary(spec: SearchSpec, bytes: Uint8Array): Dictionary {
  const { entries } = spec.dictionary;
  if (spec.mode === 'postings') {
    // Each row holds a range of hashes, and these are where the ranges start.
    if (bytes.length !== entries * HASH_BYTES) throw corrupt();
    const starts = decodeHashes(bytes);
    return (hash) => lastAtMost(starts, hash);
  }
  const { shorts, end } = decodeTerms(bytes, entries);
  const added = new Map(Array.from(decodeHashes(bytes.subarray(end)), (hash, i) => [hash, i]));
  return (hash) => {
    const short = shorten(hash, spec.scores.rows);
    const [at, later] = [lastAtMost(shorts, short), added.get(hash)];
    if (later !== undefined) return entries + later;
    return shorts[at] === short ? at : NO_ROW;
  };
}
