/** Writes, for the holder of a server's token. They are not private. */
import { BlindfetchError } from '../protocol/errors.ts';
import { type Change, isToken, type Receipt, receiptSchema } from '../protocol/writes.ts';
import { apiUrl, datasetsUrl, requestJson } from './http.ts';
import type { ConnectOptions } from './types.ts';

export class Admin {
  private readonly server: string | URL;
  readonly #token: string;

  /** Sends nothing. In a browser, `server` may be relative to the page. */
  constructor(server: string | URL, token: string) {
    this.server = server;
    this.#token = token.trim();
  }

  /** Rejects with `UNAUTHORIZED` for a wrong token, and `READ_ONLY` where the server has none. */
  async check({ signal }: ConnectOptions = {}): Promise<void> {
    const url = apiUrl(this.server, 'admin');
    const answer = await requestJson(url, { headers: this.headers(), signal });
    if ((Object(answer) as { status?: unknown }).status !== 'authorised') throw foreign(url);
  }

  put(dataset: string, key: string, value: unknown, options?: ConnectOptions): Promise<Receipt> {
    return this.write(dataset, [{ key, value }], options);
  }

  delete(dataset: string, key: string, options?: ConnectOptions): Promise<Receipt> {
    return this.write(dataset, [{ key, delete: true }], options);
  }

  /** Applies all of the changes or none. Keys travel in the body, since URLs end up in logs. */
  async write(
    dataset: string,
    changes: readonly Change[],
    { signal }: ConnectOptions = {},
  ): Promise<Receipt> {
    const url = datasetsUrl(this.server, dataset, 'records');
    const headers = { ...this.headers(), 'Content-Type': 'application/json' };
    const body = JSON.stringify({ changes });
    const answer = await requestJson(url, { method: 'POST', headers, body, signal });
    const receipt = receiptSchema.safeParse(answer).data;
    if (!receipt) throw foreign(url);
    return receipt;
  }

  private headers(): Record<string, string> {
    // The platform's own error for a bad header quotes it.
    if (isToken(this.#token)) return { Authorization: `Bearer ${this.#token}` };
    throw new BlindfetchError('UNAUTHORIZED', 'A token is one line of printable ASCII.');
  }
}

function foreign(url: URL): BlindfetchError {
  return new BlindfetchError('HTTP_ERROR', `${url.href} did not answer as a Blindfetch server.`);
}
