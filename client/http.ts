/** The REST API, as a client calls it. No URL or header here depends on a key. */
import {
  type Bytes,
  formatBytes,
  fromUtf8,
  readAtMost,
  readExactly,
  toUtf8,
} from '../protocol/bytes.ts';
import { BlindfetchError, isErrorCode, messageOf } from '../protocol/errors.ts';
import { EPOCH_HEADER } from '../protocol/hints.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type DatasetSummary, parseDatasetList } from '../protocol/manifest.ts';
import type { Transport } from './transport.ts';
import type { ConnectOptions } from './types.ts';

const PROBLEM_BYTES = 1 << 16;

/** Posts a large body, and reports how much of it has gone. */
export type Uploader = (
  url: URL,
  body: Bytes,
  onFraction: (fraction: number) => void,
  signal?: AbortSignal,
) => Promise<Response>;

function send(url: URL, init: RequestInit): Promise<Response> {
  return fetch(url, { cache: 'no-store', referrerPolicy: 'no-referrer', ...init });
}

function post(url: URL, body: Bytes, signal?: AbortSignal): Promise<Response> {
  const headers = { 'Content-Type': 'application/octet-stream' };
  return send(url, { method: 'POST', headers, body, signal });
}

/** The server's URL may have a path: it may sit under a reverse proxy. */
export function apiUrl(server: string | URL, ...segments: string[]): URL {
  const page = 'location' in globalThis ? location.href : undefined;
  const url = URL.canParse(server, page) ? new URL(server, page) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      `"${String(server)}" is not a server's URL. It must start with http:// or https://.`,
    );
  }
  // A URL drops these segments, escaped or not, and the request would reach another route.
  if (segments.some((segment) => /^\.{0,2}$/.test(segment))) {
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      "A dataset's name starts with a letter or digit.",
    );
  }
  const path = ['api/v1', ...segments.map(encodeURIComponent)].join('/');
  return new URL(`${url.origin}${url.pathname.replace(/\/*$/, '/')}${path}`);
}

export function datasetsUrl(server: string | URL, ...segments: string[]): URL {
  return apiUrl(server, 'datasets', ...segments);
}

function parseJson(bytes: Uint8Array | undefined): unknown {
  try {
    return bytes && JSON.parse(fromUtf8(bytes));
  } catch {
    return undefined;
  }
}

function refusal(url: URL, status: number, body: Bytes | undefined, sent: number): BlindfetchError {
  const { code, detail } = Object(parseJson(body)) as Record<string, unknown>;
  if (isErrorCode(code) && typeof detail === 'string') return new BlindfetchError(code, detail);
  if (status === 413) {
    return new BlindfetchError(
      'MESSAGE_TOO_LARGE',
      `A proxy in front of the server refused an upload of ${formatBytes(sent)} (${sent} bytes). ` +
        'Its operator must raise the limit on request bodies.',
    );
  }
  const cause = typeof detail === 'string' ? detail : 'Is it a Blindfetch server, and is it up?';
  return new BlindfetchError('HTTP_ERROR', `${url.href} answered with status ${status}. ${cause}`);
}

interface Bounds {
  sent?: number;
  signal?: AbortSignal;
}

async function bodyOf({ body }: Response, limit: number): Promise<Bytes | undefined> {
  return body ? readAtMost(body, limit) : new Uint8Array();
}

/** What `read` makes of a successful response. Any other is thrown as the failure that it names. */
async function receive<T>(
  url: URL,
  request: Promise<Response>,
  { sent = 0, signal }: Bounds,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  let response: Response;
  let problem: Bytes | undefined;
  try {
    response = await request;
    if (response.ok) return await read(response);
    problem = await bodyOf(response, PROBLEM_BYTES);
  } catch (error) {
    signal?.throwIfAborted();
    const cause = messageOf(error instanceof Error && error.cause ? error.cause : error);
    throw new BlindfetchError('NETWORK', `The request to ${url.origin} failed (${cause}).`);
  }
  throw refusal(url, response.status, problem, sent);
}

/** The body of a successful response, or undefined where it is longer than `limit`. */
export function exchange(
  url: URL,
  request: Promise<Response>,
  bounds: Bounds & { limit: number },
): Promise<Bytes | undefined> {
  return receive(url, request, bounds, (response) => bodyOf(response, bounds.limit));
}

/** The answer as JSON, or undefined where it is not. */
export async function requestJson(
  url: URL,
  init: RequestInit & { body?: string; signal?: AbortSignal },
): Promise<unknown> {
  const sent = toUtf8(init.body ?? '').length;
  const bounds = { limit: LIMITS.manifestBytes, sent, signal: init.signal };
  return parseJson(await exchange(url, send(url, init), bounds));
}

/** The datasets that a server offers. */
export async function listDatasets(
  server: string | URL,
  options: ConnectOptions = {},
): Promise<DatasetSummary[]> {
  return parseDatasetList(await requestJson(datasetsUrl(server), { signal: options.signal }));
}

export function httpTransport(server: string | URL, dataset: string, upload?: Uploader): Transport {
  const manifestUrl = datasetsUrl(server, dataset);
  return {
    manifest: (signal) => requestJson(manifestUrl, { signal }),

    async uploadKeys(message, onFraction, signal) {
      const url = datasetsUrl(server, dataset, 'keys');
      const request = upload
        ? upload(url, message, onFraction, signal)
        : post(url, message, signal);
      await exchange(url, request, { limit: PROBLEM_BYTES, sent: message.length, signal });
    },

    async hint(scope, into, onFraction, signal) {
      const url = datasetsUrl(server, dataset, 'hint');
      url.searchParams.set('scope', scope);
      const epoch = await receive(url, send(url, { signal }), { signal }, async (response) => {
        const whole = response.body && (await readExactly(response.body, into, onFraction));
        return whole ? Number(response.headers.get(EPOCH_HEADER)) : 0;
      });
      if (Number.isSafeInteger(epoch) && epoch > 0) return epoch;
      throw new BlindfetchError(
        'CORRUPT',
        'The hint is corrupt: it has the wrong size, or no epoch.',
      );
    },

    async deltas(scope, { since, until }, limit, signal) {
      const url = datasetsUrl(server, dataset, 'hint', 'deltas');
      url.search = `scope=${scope}&since=${since}&until=${until}`;
      const body = await exchange(url, send(url, { signal }), { limit, signal });
      if (body) return body;
      throw new BlindfetchError('CORRUPT', `The hint's deltas are over ${limit} bytes.`);
    },

    async query(message, replyBytes, signal) {
      const url = datasetsUrl(server, dataset, 'query');
      const bounds = { limit: replyBytes, sent: message.length, signal };
      const reply = await exchange(url, post(url, message, signal), bounds);
      if (reply) return reply;
      throw new BlindfetchError('CORRUPT', `The reply is corrupt: it is over ${replyBytes} bytes.`);
    },
  };
}
