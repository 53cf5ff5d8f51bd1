/** All that members send and store is MessagePack. */
import { decode, decodeMultiStream, encode, Encoder } from '@msgpack/msgpack';
import type { Bytes } from '../../protocol/bytes.ts';

/** SQLite's integers travel as BigInt, and numbers of over 32 bits as floats. */
const OPTIONS = { useBigInt64: true, ignoreUndefined: true };

export const pack = (value: unknown): Bytes => encode(value, OPTIONS);

const encoder = new Encoder(OPTIONS);

/** Valid until the next call. It spares a large value two copies. */
export const packBriefly = (value: unknown): Uint8Array => encoder.encodeSharedRef(value);

/** Members trust each other, so what they send is not checked. Bytes in it are views of `bytes`. */
export const unpack = (bytes: Uint8Array): unknown => decode(bytes, OPTIONS);

export const unpackEach = (chunks: AsyncIterable<Uint8Array>): AsyncIterable<unknown> =>
  decodeMultiStream<undefined>(chunks, OPTIONS);
