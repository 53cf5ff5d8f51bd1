import type { Request, Response } from 'express';
import { type Bytes, joinBytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';

const MAX_HELD_BYTES = 512 << 20;

/** Reads the bodies of requests, and bounds the memory that they take together. */
export class Bodies {
  private held = 0;

  /**
   * The request's body, whatever its content type. It resolves as soon as more than `limit` bytes
   * have come, with those, and the rest is dropped unread.
   */
  read(request: Request, response: Response, limit: number): Promise<Bytes> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const stop = (): Buffer[] => {
        request.off('data', take).off('end', finish);
        return chunks.splice(0);
      };
      const finish = (): void => {
        resolve(joinBytes(stop()));
      };
      const take = (chunk: Buffer): void => {
        chunks.push(chunk);
        size += chunk.length;
        this.held += chunk.length;
        if (size > limit) {
          finish();
        } else if (this.held > MAX_HELD_BYTES) {
          stop();
          reject(
            new BlindfetchError('OVERLOADED', 'Too much is being uploaded; try again shortly.'),
          );
        }
      };
      if (response.closed) throw new Error('The client has gone.');
      response.once('close', () => {
        stop();
        this.held -= size;
      });
      request.on('data', take).on('end', finish).on('error', reject);
    });
  }
}

/** Aborts when the client has gone. */
export function whileConnected(response: Response): AbortSignal {
  const controller = new AbortController();
  response.once('close', () => {
    if (!response.writableFinished) controller.abort();
  });
  return controller.signal;
}
