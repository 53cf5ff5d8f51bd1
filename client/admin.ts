/** Writes, for the holder of a server's token. They are not private. */
import { BlindfetchError } from '../protocol/errors.ts';
import { type Change, type Receipt, receiptSchema } from '../protocol/writes.ts';
import { apiUrl, datasetsUrl, requestJson } from './http.ts';
import { authorisation } from './request.ts';
import type { ConnectOptions } from './types.ts';

type WriteOptions = Pick<ConnectOptions, 'signal' | 'patienceMs'>;

export class Admin {
  private readonly server: string | URL;
  readonly #token: string;

  /** Sends nothing. In a browser, `server` may be relative to the page. */
  constructor(server: string | URL, token: string) {
    this.server = server;
    this.#token = token;
  }

  /** Rejects with `UNAUTHORIZED` for a wrong token, and `READ_ONLY` where the server has none. */
  async check({ signal, patienceMs }: WriteOptions = {}): Promise<void> {
    const url = apiUrl(this.server, 'admin');
    const answer = await requestJson(url, {
      headers: authorisation(this.#token),
      signal,
      patienceMs,
    });
    if ((Object(answer) as { status?: unknown }).status !== 'authorised') throw foreign(url);
  }

  put(dataset: string, key: string, value: unknown, options?: WriteOptions): Promise<Receipt> {
    return this.write(dataset, [{ key, value }], options);
  }

  delete(dataset: string, key: string, options?: WriteOptions): Promise<Receipt> {
    return this.write(dataset, [{ key, delete: true }], options);
  }

  /** Applies all of the changes or none. Keys travel in the body, since URLs end up in logs. */
  async write(
    dataset: string,
    changes: readonly Change[],
    { signal, patienceMs }: WriteOptions = {},
  ): Promise<Receipt> {
    const url = datasetsUrl(this.server, dataset, 'records');
    const headers = { ...authorisation(this.#token), 'Content-Type': 'application/json' };
    const body = JSON.stringify({ changes });
    const answer = await requestJson(url, { method: 'POST', headers, body, signal, patienceMs });
    const receipt = receiptSchema.safeParse(answer).data;
    if (!receipt) throw foreign(url);
    return receipt;
  }
}

function foreign(url: URL): BlindfetchError {
  return new BlindfetchError('HTTP_ERROR', `${url.href} did not answer as a Blindfetch server.`);
}
