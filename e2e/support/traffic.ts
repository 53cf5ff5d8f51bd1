/** Recorded traffic, as the server sees it. */
import type { Exchange } from './proxy.ts';

/**
 * All but the bodies' content and the clock. The page's files load in parallel, so the requests
 * before the first POST are sorted. From there on, order counts.
 */
export function observable(exchanges: Exchange[]) {
  const seen = exchanges.map(({ method, path, headers, body, reply }) => ({
    request: `${method} ${path}`,
    headers,
    bytes: body.length,
    status: reply?.status,
    replyHeaders: { ...reply?.headers, date: reply?.headers.date !== undefined },
    replyBytes: reply?.body.length,
  }));
  const firstPost = exchanges.findIndex(({ method }) => method === 'POST');
  const loading = seen.slice(0, firstPost).sort((a, b) => a.request.localeCompare(b.request));
  return { loading, lookup: seen.slice(firstPost) };
}

/** Each word of the key is sought, in any case, so that no way of escaping spaces hides it. */
export function wordsSent(key: string, exchanges: Exchange[]): string[] {
  const sent = exchanges
    .map(({ path, headers, body }) => path + JSON.stringify(headers) + body.toString('latin1'))
    .join('')
    .toLowerCase();
  const words = key.toLowerCase().match(/\w{6,}/g);
  if (!words) throw new Error('Shorter words turn up in ciphertext by chance.');
  return words.filter((word) => sent.includes(word));
}
