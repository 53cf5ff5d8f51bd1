import { sha256 } from '@noble/hashes/sha2.js';
import type { Bytes } from './bytes.ts';

export const DIGEST_BYTES = 32;

/** SHA-256, for inputs of any size. */
export async function digestOfBytes(bytes: Bytes): Promise<Uint8Array> {
  // WebCrypto is faster, but pages served over plain HTTP do not have it.
  if (!('subtle' in crypto)) return sha256(bytes);
  return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
}
