/** The routes under /api/v1. */
import { type Request, type RequestHandler, type Response, Router } from 'express';
import type { Bytes } from '../../protocol/bytes.ts';
import { hasCode } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { summarise } from '../../protocol/manifest.ts';
import { messageBytes } from '../../protocol/messages.ts';
import type { Catalog } from '../catalog.ts';
import { type LiveDataset, type RequestType, tooLarge } from '../live-dataset.ts';
import { binary, Bodies, declaredBytes, whileConnected } from './body.ts';
import { hintsRouter } from './hints.ts';
import { allowOnly } from './problems.ts';
import { writesRouter } from './writes.ts';

export const API_PATH = '/api/v1';

export function apiRouter(catalog: Catalog, authorise: RequestHandler): Router {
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
    const declared = declaredBytes(request);
    if (declared > messageBytes(LIMITS.messageBytes, 1)) throw tooLarge(type, limit);
    // Of a message that is too large, the header alone is read: it may be of an earlier layout.
    const body = await bodies.read(
      request,
      response,
      declared > limit ? messageBytes(0, 0) : limit,
    );
    const cut = Math.max(declared, body.length) > limit;
    try {
      return await handle(dataset, cut ? body.subarray(0, messageBytes(0, 0)) : body);
    } catch (error) {
      const anySize = hasCode(error, 'LAYOUT_STALE') || hasCode(error, 'NOT_FOUND');
      throw cut && !anySize ? tooLarge(type, limit) : error;
    }
  }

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
      binary(response).send(reply);
    })
    .all(allowOnly('POST'));

  return router.use(hintsRouter(catalog), writesRouter(catalog, bodies, authorise));
}
