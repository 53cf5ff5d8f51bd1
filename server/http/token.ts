import { createHash, timingSafeEqual } from 'node:crypto';
import type { RequestHandler } from 'express';
import { BlindfetchError } from '../../protocol/errors.ts';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Lets through only the bearer of `token`, and nobody where there is none. */
export function requireToken(token: string | undefined): RequestHandler {
  // Digests have one length, so the comparison's time shows neither the token nor its length.
  const expected = token === undefined ? undefined : digest(token);
  return (request, response, next) => {
    if (!expected) {
      throw new BlindfetchError(
        'READ_ONLY',
        'This server is read-only. To allow writes, start it with BLINDFETCH_ADMIN_TOKEN set.',
      );
    }
    const offered = /^Bearer +(.*)/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    if (!timingSafeEqual(digest(offered), expected)) {
      response.set('WWW-Authenticate', 'Bearer');
      throw new BlindfetchError(
        'UNAUTHORIZED',
        "The token is missing or wrong. Send the server's own as `Authorization: Bearer TOKEN`.",
      );
    }
    next();
  };
}
