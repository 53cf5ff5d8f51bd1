/** Who someone is: an X25519 key. The server never sees one. */
import { x25519 } from '@noble/curves/ed25519.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { base64urlnopad } from '@scure/base';
import { type Bytes, equalBytes, joinBytes, toUtf8, viewOf } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';

export const KEY_BYTES = 32;
const CHECK_BYTES = 4;

export interface KeyPair {
  secretKey: Uint8Array;
  publicKey: Uint8Array;
}

export const randomBytes = (length: number): Bytes =>
  crypto.getRandomValues(new Uint8Array(length));

export function keyPair(secretKey: Uint8Array = randomBytes(KEY_BYTES)): KeyPair {
  return { secretKey, publicKey: x25519.getPublicKey(secretKey) };
}

/** Throws for a public key of low order, with which every secret would be the same. */
export const agree = ({ secretKey }: KeyPair, publicKey: Uint8Array): Uint8Array =>
  x25519.getSharedSecret(secretKey, publicKey);

const digest = (purpose: string, key: Uint8Array): Uint8Array =>
  sha256(joinBytes([toUtf8(`blindfetch calls 1 ${purpose}`), key]));

/** A public key as it stands in a link, with a checksum against a copy that is cut or mistyped. */
export function cardOf(publicKey: Uint8Array): string {
  const check = digest('card', publicKey).subarray(0, CHECK_BYTES);
  return base64urlnopad.encode(joinBytes([publicKey, check]));
}

export function keyOf(card: string): Uint8Array {
  try {
    const bytes = base64urlnopad.decode(card);
    const key = bytes.slice(0, KEY_BYTES);
    const check = digest('card', key).subarray(0, CHECK_BYTES);
    if (equalBytes(check, bytes.subarray(KEY_BYTES))) return key;
  } catch {
    // The same advice holds.
  }
  throw new BlindfetchError(
    'INVALID_ARGUMENT',
    'This link is cut short or altered. Ask for it again, and copy all of it.',
  );
}

/** As `keyOf`, for a card that comes from outside. */
export function usableKeyOf(card: string): Uint8Array {
  const key = keyOf(card);
  try {
    agree(keyPair(), key);
  } catch {
    throw new BlindfetchError('INVALID_ARGUMENT', 'This link holds a key that is not safe to use.');
  }
  return key;
}

/** Eight groups of five digits, or 132 bits, to read aloud. */
export function fingerprintOf(publicKey: Uint8Array): string {
  const view = viewOf(digest('fingerprint', publicKey));
  const group = (i: number): string => String(view.getUint32(4 * i) % 100_000).padStart(5, '0');
  return Array.from({ length: 8 }, (_, i) => group(i)).join(' ');
}
