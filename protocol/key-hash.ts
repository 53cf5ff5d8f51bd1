import { sha256 } from '@noble/hashes/sha2.js';
import { joinBytes, toUtf8, viewOf } from './bytes.ts';
import type { KeyRules } from './kinds/types.ts';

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
