/** The routes under /api/v1. */
import { type Request, type Response, Router } from 'express';
import type { Bytes } from '../../protocol/bytes.ts';
import { hasCode } from '../../protocol/errors.ts';
import { summarise } from '../../protocol/manifest.ts';
import type { Catalog } from '../catalog.ts';
import { type LiveDataset, type RequestType, tooLarge } from '../live-dataset.ts';
import { Bodies, whileConnected } from './body.ts';
import { hintsRouter } from './hints.ts';
import { allowOnly } from './problems.ts';
import { writesRouter } from './writes.ts';

export function apiRouter(catalog: Catalog, adminToken: string | undefined): Router {
  const router = Router();
  const bodies = new Bodies();

  async function receive<T>(
    request: Request<{ name: string }>,
    response: Response,
    type: RequestType,
    handle: (dataset: LiveDataset, body: Bytes) => Promise<T>,
  ): Promise<T> {
    const dataset = await catalog.find(request.params.name);
    const limit = dataset.maxBytes(type);
    const body = await bodies.read(request, response, limit);
    try {
      return await handle(dataset, body);
    } catch (error) {
      const anySize = hasCode(error, 'LAYOUT_STALE') || hasCode(error, 'NOT_FOUND');
      throw body.length > limit && !anySize ? tooLarge(type, limit) : error;
    }
  }

  router.use((_request, response, next) => {
    // With no date and no entity tag, the headers of all replies are the same.
    response.sendDate = false;
    response.set('Cache-Control', 'no-store');
    next();
  });

  router
    .route('/datasets')
    .get((_request, response) => {
      response.json({ datasets: catalog.list().map((dataset) => summarise(dataset.manifest)) });
    })
    .all(allowOnly('GET'));

  router
    .route('/datasets/:name')
    .get(async (request, response) => {
      response.json((await catalog.find(request.params.name)).publicManifest);
    })
    .all(allowOnly('GET'));

  router
    .route('/datasets/:name/keys')
    .post(async (request, response) => {
      const signal = whileConnected(response);
      const keyId = await receive(request, response, 'key upload', (to, body) =>
        to.uploadKeys(body, signal),
      );
      response.status(201).json({ keyId });
    })
    .all(allowOnly('POST'));

  router
    .route('/datasets/:name/query')
    .post(async (request, response) => {
      const signal = whileConnected(response);
      const reply = await receive(request, response, 'query', (to, body) => to.query(body, signal));
      response.type('application/octet-stream').send(reply);
    })
    .all(allowOnly('POST'));

  return router.use(hintsRouter(catalog), writesRouter(catalog, bodies, adminToken));
}
