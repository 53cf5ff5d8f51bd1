import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import compression from 'compression';
import express, { type Express } from 'express';
import helmet from 'helmet';
import { BlindfetchError } from '../../protocol/errors.ts';
import type { Catalog } from '../catalog.ts';
import type { Log } from '../keeper.ts';
import { apiRouter } from './api.ts';
import { allowOrigins } from './cors.ts';
import { notFound, sendProblem } from './problems.ts';

/** The page loads nothing from anywhere else, and evaluates nothing but its own WASM. */
const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'self'"],
  scriptSrc: ["'self'", "'wasm-unsafe-eval'"],
  imgSrc: ["'self'", 'data:'],
  objectSrc: ["'none'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

function webFolder(): string {
  return join(dirname(createRequire(import.meta.url).resolve('#package')), 'dist', 'web');
}

export function createApp(
  catalog: Catalog,
  log: Log,
  adminToken?: string,
  cors?: string[],
): Express {
  const app = express();
  app.set('etag', false);
  app.use(
    helmet({
      contentSecurityPolicy: { useDefaults: false, directives: CONTENT_SECURITY_POLICY },
      // Whoever ends TLS decides this for the whole host.
      strictTransportSecurity: false,
    }),
  );
  // Ciphertext does not shrink, and its size on the wire must never vary.
  app.use(
    compression({
      filter: (request, response) =>
        request.method === 'GET' && compression.filter(request, response),
    }),
  );

  app.get('/healthz', (_request, response) => {
    response.json({ status: 'ok' });
  });
  app.get('/readyz', (_request, response) => {
    const { unavailable } = catalog;
    if (unavailable.length > 0) {
      throw new BlindfetchError(
        'DATASET_UNAVAILABLE',
        `Not being served: ${unavailable.join(', ')}.`,
      );
    }
    response.json({ status: 'ready', datasets: catalog.list().length });
  });
  app.use('/api/v1', ...allowOrigins(cors), apiRouter(catalog, adminToken));
  app.use(express.static(webFolder()));
  app.use(notFound, sendProblem(log));
  return app;
}
