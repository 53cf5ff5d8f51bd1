/** All that members send and store is MessagePack. */
import { decode, decodeMultiStream, encode } from '@msgpack/msgpack';
import type { Bytes } from '../../protocol/bytes.ts';

/** SQLite's integers travel as BigInt, and numbers of over 32 bits as floats. */
const OPTIONS = { useBigInt64: true, ignoreUndefined: true };

export const pack = (value: unknown): Bytes => encode(value, OPTIONS);

/** Members trust each other, so what they send is not checked. Bytes in it are views of `bytes`. */
export const unpack = (bytes: Uint8Array): unknown => decode(bytes, OPTIONS);

export const unpackEach = (chunks: AsyncIterable<Uint8Array>): AsyncIterable<unknown> =>
  decodeMultiStream<undefined>(chunks, OPTIONS);
