/** The routes under /api/v1. */
import { type Request, Router } from 'express';
import type { Bytes } from '../../protocol/bytes.ts';
import { BlindfetchError, hasCode } from '../../protocol/errors.ts';
import { summarise } from '../../protocol/manifest.ts';
import type { Catalog } from '../catalog.ts';
import { type LiveDataset, type RequestType, tooLarge } from '../live-dataset.ts';
import { readBody, whileConnected } from './body.ts';
import { allowOnly } from './problems.ts';

export function apiRouter(catalog: Catalog): Router {
  const router = Router();

  async function receive<T>(
    request: Request<{ name: string }>,
    type: RequestType,
    handle: (dataset: LiveDataset, body: Bytes) => Promise<T>,
  ): Promise<T> {
    const dataset = await catalog.find(request.params.name);
    const limit = dataset.maxBytes(type);
    const body = await readBody(request, limit);
    try {
      return await handle(dataset, body);
    } catch (error) {
      throw body.length > limit && !hasCode(error, 'LAYOUT_STALE') ? tooLarge(type, limit) : error;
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
      response.json((await catalog.find(request.params.name)).manifest);
    })
    .all(allowOnly('GET'));

  router
    .route('/datasets/:name/keys')
    .post(async (request, response) => {
      const signal = whileConnected(response);
      const keyId = await receive(request, 'key upload', (to, body) => to.uploadKeys(body, signal));
      response.status(201).json({ keyId });
    })
    .all(allowOnly('POST'));

  router
    .route('/datasets/:name/query')
    .post(async (request, response) => {
      const signal = whileConnected(response);
      const reply = await receive(request, 'query', (to, body) => to.query(body, signal));
      response.type('application/octet-stream').send(reply);
    })
    .all(allowOnly('POST'));

  router
    .route('/datasets/:name/hint')
    .get(async (request) => {
      const { scheme } = (await catalog.find(request.params.name)).manifest;
      throw new BlindfetchError('NOT_FOUND', `The scheme ${scheme} has no hint.`);
    })
    .all(allowOnly('GET'));

  return router;
}
