/** ChaCha20-Poly1305 under a random nonce. To anyone without the key, the result is random bytes. */
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { hkdf } from '@noble/hashes/hkdf.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { type Bytes, joinBytes, toUtf8 } from '../../protocol/bytes.ts';
import { randomBytes } from './identity.ts';

export const NONCE_BYTES = 12;
export const SEAL_BYTES = NONCE_BYTES + 16;

export function deriveKey(secret: Uint8Array, purpose: string, ...context: Uint8Array[]): Bytes {
  const info = joinBytes([toUtf8(`blindfetch calls 1 ${purpose}`), ...context]);
  return Uint8Array.from(hkdf(sha256, secret, undefined, info, 32));
}

export function seal(key: Uint8Array, plain: Uint8Array, bound?: Uint8Array): Bytes {
  const nonce = randomBytes(NONCE_BYTES);
  return joinBytes([nonce, chacha20poly1305(key, nonce, bound).encrypt(plain)]);
}

/** Undefined for anything that `seal` did not make with this key and `bound`. */
export function unseal(key: Uint8Array, box: Uint8Array, bound?: Uint8Array): Bytes | undefined {
  try {
    const cipher = chacha20poly1305(key, box.slice(0, NONCE_BYTES), bound);
    return Uint8Array.from(cipher.decrypt(box.slice(NONCE_BYTES)));
  } catch {
    return undefined;
  }
}
