/**
 * From a key to its row, by separator hashing (Larson and Kajla). A key has a sequence of probes,
 * each a row and a signature, and lives in the first row whose separator exceeds the signature.
 */
import { sha256 } from '@noble/hashes/sha2.js';
import { base64, hex } from '@scure/base';
import { joinBytes, toUtf8, viewOf } from './bytes.ts';
import { BlindfetchError } from './errors.ts';
import type { KeyRules } from './kinds/types.ts';
import type { LayoutSpec } from './manifest.ts';

export const MAX_PROBES = 64;
/** The separator of a row that has turned no entry away. Signatures are below it. */
export const OPEN_ROW = 255;

export interface KeyHash {
  low: number;
  high: number;
}

/** Entries go by the key's fold, so that near spellings share their rows. */
export function hashKey(salt: Uint8Array, rules: KeyRules, key: string, part: number): KeyHash {
  const spelling = rules.fold?.(key) ?? key;
  const digest = viewOf(sha256(joinBytes([salt, Uint8Array.of(part), toUtf8(spelling)])));
  return { low: digest.getUint32(0, true), high: digest.getUint32(4, true) };
}

/** MurmurHash3's finaliser: a bijection on 32 bits. */
export function mix(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

export function probeRow(low: number, high: number, probe: number, rows: number): number {
  return mix(mix(low + probe) ^ high) % rows;
}

export function probeSignature(low: number, high: number, probe: number): number {
  return mix(mix(high + probe) + low) % OPEN_ROW;
}

export class Layout {
  readonly spec: LayoutSpec;
  readonly rules: KeyRules;
  private readonly salt: Uint8Array;
  private readonly separators: Uint8Array;

  constructor(spec: LayoutSpec, rules: KeyRules) {
    this.spec = spec;
    this.rules = rules;
    this.salt = hex.decode(spec.salt);
    this.separators = decodeSeparators(spec);
  }

  /** The one row in which this part of the key's value can be. */
  rowOf(key: string, part: number): number {
    const { low, high } = hashKey(this.salt, this.rules, key, part);
    let found = 0;
    // Backwards through every probe, so that the time taken does not follow the key.
    for (let probe = MAX_PROBES - 1; probe >= 0; probe--) {
      const row = probeRow(low, high, probe, this.spec.rows);
      if (probeSignature(low, high, probe) < (this.separators[row] ?? 0)) found = row;
    }
    return found;
  }
}

function decodeSeparators({ separators, rows }: LayoutSpec): Uint8Array {
  try {
    const decoded = base64.decode(separators);
    if (decoded.length === rows) return decoded;
  } catch {
    // Not base64: reported below, as a wrong length is.
  }
  throw new BlindfetchError(
    'MANIFEST_INVALID',
    'The manifest cannot be used: "layout.separators" does not hold one byte per row.',
  );
}
