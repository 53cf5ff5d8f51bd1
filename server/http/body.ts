import type { Request, Response } from 'express';
import { type Bytes, joinBytes } from '../../protocol/bytes.ts';

/**
 * The request's body, whatever its content type. It resolves as soon as more than `limit` bytes
 * have come, with those, and the rest is dropped unread.
 */
export function readBody(request: Request, limit: number): Promise<Bytes> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const finish = (): void => {
      request.off('data', take).off('end', finish);
      resolve(joinBytes(chunks.splice(0)));
    };
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) finish();
    };
    request.on('data', take).on('end', finish).on('error', reject);
  });
}

/** Aborts when the client has gone. */
export function whileConnected(response: Response): AbortSignal {
  const controller = new AbortController();
  response.once('close', () => {
    if (!response.writableFinished) controller.abort();
  });
  return controller.signal;
}
