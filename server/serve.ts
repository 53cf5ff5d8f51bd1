import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BlindfetchError, messageOf } from '../protocol/errors.ts';
import { isToken } from '../protocol/writes.ts';
import { Catalog } from './catalog.ts';
import { Engine } from './engine/engine.ts';
import { KeyCache } from './engine/key-cache.ts';
import { createApp } from './http/app.ts';
import type { Log } from './keeper.ts';

const WATCH_EVERY_MS = 500;
const CLOSE_GRACE_MS = 5000;

export interface ServeOptions {
  data: string;
  port: number;
  host: string;
  threads?: number;
  keyCacheBytes?: number;
  /** Without one, the server is read-only. */
  adminToken?: string;
  /** Origins whose pages may call the API, or `*`. */
  cors?: string[];
  log: Log;
}

export interface RunningServer {
  url: string;
  engine: Engine;
  catalog: Catalog;
  keyCache: KeyCache;
  /** Lets running requests finish, then frees the tables. */
  close(): Promise<void>;
}

/** Resolves once every dataset is prepared and the port is open. */
export async function serve(options: ServeOptions): Promise<RunningServer> {
  const { data, port, host, adminToken, log } = options;
  if (statSync(data, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new BlindfetchError('INVALID_ARGUMENT', `${data} is a file; --data takes a folder.`);
  }
  if (adminToken !== undefined && !isToken(adminToken)) {
    throw new BlindfetchError('INVALID_ARGUMENT', 'The token must be one line of printable ASCII.');
  }
  const engine = new Engine(options.threads);
  const keyCache = new KeyCache(options.keyCacheBytes);
  const catalog = new Catalog({ data, engine, keyCache, log });
  const app = createApp(catalog, log, adminToken, options.cors);
  await catalog.refresh();

  const server = createServer(app);
  // Longer than a client's own idle limit, so that a query never meets a closing connection.
  server.keepAliveTimeout = 65_000;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    await catalog.close();
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Choose another port or host.`,
    );
  }
  const watch = setInterval(() => {
    catalog.refresh().catch((error: unknown) => {
      log(`Cannot read ${data}: ${messageOf(error)}`);
    });
  }, WATCH_EVERY_MS);

  async function close(): Promise<void> {
    clearInterval(watch);
    const force = setTimeout(() => {
      server.closeAllConnections();
    }, CLOSE_GRACE_MS);
    // A connection whose last request ends after `close` would otherwise idle until it is forced.
    const sweep = setInterval(() => {
      server.closeIdleConnections();
    }, 50);
    await once(server.close(), 'close');
    clearTimeout(force);
    clearInterval(sweep);
    await catalog.close();
  }

  let closing: Promise<void> | undefined;
  const address = server.address() as AddressInfo;
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${address.port}`;
  return { url, engine, catalog, keyCache, close: () => (closing ??= close()) };
}
