import type { Bytes } from '../../protocol/bytes.ts';

/** Cuts pieces into whole frames, and drops an unfinished last one. Each overwrites the one before. */
export async function* framesOf(
  pieces: AsyncIterable<Uint8Array>,
  frameBytes: number,
): AsyncGenerator<Bytes> {
  const frame = new Uint8Array(frameBytes);
  let filled = 0;
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length;) {
      const part = piece.subarray(at, at + frameBytes - filled);
      frame.set(part, filled);
      at += part.length;
      filled = (filled + part.length) % frameBytes;
      if (filled === 0) yield frame;
    }
  }
}
