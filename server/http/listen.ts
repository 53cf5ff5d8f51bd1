import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import { HTTP_LIMITS } from './limits.ts';

export interface Address {
  port: number;
  host: string;
}

/** Returns the port. */
export async function listen(server: Server, { port, host }: Address): Promise<number> {
  // Longer than a client's or a proxy's idle limit, so that no query meets a closing connection.
  server.keepAliveTimeout = 65_000;
  server.headersTimeout = HTTP_LIMITS.silenceMs;
  server.requestTimeout = HTTP_LIMITS.requestMs;
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Choose another port or host.`,
    );
  }
}
