/** What a row holds: a checksum, then entries, then zeros. See docs/internals/formats.md. */
import { sha256 } from '@noble/hashes/sha2.js';
import { type Bytes, equalBytes, fromUtf8, toUtf8 } from './bytes.ts';
import { type CompactEntry, jsonOf, type Shapes } from './compact.ts';
import { FINGERPRINT_BYTES } from './key-hash.ts';
import { leb128Bytes, readLeb128, writeLeb128 } from './leb128.ts';
import { LIMITS } from './limits.ts';

export const ROW_CHECKSUM_BYTES = 16;

/** How a record's bytes are to be read. The numbers are stored. */
export const Encoding = { json: 1, deflatedJson: 2, alias: 3, sealed: 4 } as const;
export type Encoding = (typeof Encoding)[keyof typeof Encoding];

/** One part of one record. */
export interface Entry {
  key: string;
  encoding: Encoding;
  part: number;
  /** Whether another part follows. */
  more: boolean;
  bytes: Uint8Array;
}

/** In a tag, in place of an encoding. The other five bits then number the shape. */
const COMPACT = 7;

export function entryBytes(keyBytes: number, valueBytes: number): number {
  return 1 + leb128Bytes(keyBytes) + keyBytes + leb128Bytes(valueBytes) + valueBytes;
}

export function compactBytes({ number }: Pick<CompactEntry, 'number'>): number {
  return 1 + FINGERPRINT_BYTES + (number === undefined ? 0 : leb128Bytes(number));
}

/** A fresh SHA-256. The server passes Node's, which is many times faster than the portable one. */
interface Sha256 {
  update(bytes: Uint8Array): unknown;
  digest(): Uint8Array;
}

/** Binds a row to its place, so that one from elsewhere is as corrupt as a damaged one. */
function checksum(row: Uint8Array, place: string, hash: Sha256 = sha256.create()): Uint8Array {
  hash.update(toUtf8(`${place}\n`));
  hash.update(row.subarray(ROW_CHECKSUM_BYTES));
  return hash.digest().subarray(0, ROW_CHECKSUM_BYTES);
}

/** `selector` is the row's number, or its run's digest. */
export function placeOf(salt: string, selector: bigint): string {
  return `${salt}/${String(selector)}`;
}

/** Writes the checksum of the rest of `row` at its start. */
export function sealRow(row: Uint8Array, place: string, hash?: Sha256): void {
  row.set(checksum(row, place, hash));
}

export function isSealed(row: Uint8Array, place: string): boolean {
  return equalBytes(row.subarray(0, ROW_CHECKSUM_BYTES), checksum(row, place));
}

/** Fills `row`. The entries must fit. */
export function writeRow(
  row: Uint8Array,
  place: string,
  entries: Iterable<Entry | CompactEntry>,
  hash?: Sha256,
): void {
  let at = ROW_CHECKSUM_BYTES;
  const put = (bytes: Uint8Array): void => {
    at = writeLeb128(row, at, bytes.length);
    row.set(bytes, at);
    at += bytes.length;
  };
  for (const entry of entries) {
    if ('fingerprint' in entry) {
      row[at++] = COMPACT | (entry.shape << 3);
      row.set(entry.fingerprint, at);
      at += FINGERPRINT_BYTES;
      if (entry.number !== undefined) at = writeLeb128(row, at, entry.number);
      continue;
    }
    row[at++] = entry.encoding | (entry.more ? 0x08 : 0) | (entry.part << 4);
    put(toUtf8(entry.key));
    put(entry.bytes);
  }
  sealRow(row.fill(0, at), place, hash);
}

const ENCODINGS = Object.values(Encoding);

/** A compact entry names no key, so a reader says which one it is looking for. */
export interface Sought {
  shapes: Shapes;
  key: string;
  fingerprint: Uint8Array;
}

/**
 * The row's entries, each read when it is asked for. An undefined one, the last, is corrupt. Of
 * compact entries it gives only the one that is sought, as the whole entry that it stands for.
 */
export function* scanRow(row: Bytes, place: string, sought?: Sought): Generator<Entry | undefined> {
  if (!isSealed(row, place)) {
    yield undefined;
    return;
  }
  const cursor = { bytes: row, at: ROW_CHECKSUM_BYTES };
  const take = (length = readLeb128(cursor) ?? Infinity): Uint8Array | undefined => {
    cursor.at += length;
    return cursor.at <= row.length ? row.subarray(cursor.at - length, cursor.at) : undefined;
  };
  for (let tag = row[cursor.at++]; tag; tag = row[cursor.at++]) {
    const shape = (tag & 0x07) === COMPACT ? sought?.shapes[tag >> 3] : undefined;
    if (shape && sought) {
      const fingerprint = take(FINGERPRINT_BYTES);
      const number = shape.length > 1 ? readLeb128(cursor) : 0;
      if (!fingerprint || number === undefined) {
        yield undefined;
        return;
      }
      if (!equalBytes(fingerprint, sought.fingerprint)) continue;
      const bytes = toUtf8(jsonOf(shape, number));
      yield { key: sought.key, encoding: Encoding.json, part: 0, more: false, bytes };
      continue;
    }
    const encoding = ENCODINGS.find((known) => known === (tag & 0x07));
    const key = take();
    const bytes = take();
    // A client hashes these between its requests, so a planted giant would show in their timing.
    const target = encoding === Encoding.alias ? bytes : undefined;
    const longest = Math.max(key?.length ?? 0, target?.length ?? 0);
    if (!encoding || !key || !bytes || longest > LIMITS.keyBytes) {
      yield undefined;
      return;
    }
    yield { key: fromUtf8(key), encoding, part: tag >> 4, more: (tag & 0x08) !== 0, bytes };
  }
}

/** The row's entries, or undefined where it is corrupt. Never throws. */
export function readRow(row: Bytes, place: string, sought?: Sought): Entry[] | undefined {
  const entries = [...scanRow(row, place, sought)];
  return entries.every((entry) => entry !== undefined) ? entries : undefined;
}
