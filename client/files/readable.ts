/** A download as a ReadableStream, behind a buffer that keeps its reader away from the network. */
import type { Bytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import type { FileInfo } from '../../protocol/files/catalogue.ts';
import type { ChunkSink } from './types.ts';

/**
 * Starts the download at once. It runs to its end whether the stream is read quickly, slowly or
 * not at all. The stream ends, fails or finishes cancelling only after that, so a program that
 * waits for it, and then exits, does not cut the padding short.
 */
export function readableOf(
  download: (sink: ChunkSink) => Promise<FileInfo | undefined>,
): ReadableStream<Bytes> {
  const waiting: Bytes[] = [];
  let wake = (): void => undefined;
  let state: 'arriving' | 'cancelled' | 'ended' = 'arriving';

  const outcome = download({
    take(chunk, length) {
      if (length > 0 && state === 'arriving') waiting.push(chunk.subarray(0, length));
      wake();
    },
  });
  const end = (): void => {
    if (state === 'arriving') state = 'ended';
    wake();
  };
  const ended = outcome.then(end, end);

  return new ReadableStream<Bytes>(
    {
      async pull(controller) {
        while (waiting.length === 0 && state === 'arriving') {
          await new Promise<void>((resolve) => (wake = resolve));
        }
        if (state === 'cancelled') return;
        const chunk = waiting.shift();
        if (chunk) controller.enqueue(chunk);
        else if (await outcome) controller.close();
        else throw new BlindfetchError('NOT_FOUND', 'The catalogue has no file of this name.');
      },
      cancel() {
        state = 'cancelled';
        waiting.length = 0;
        return ended;
      },
    },
    { highWaterMark: 0 },
  );
}
