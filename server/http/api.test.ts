import { expect, it } from 'vitest';
import { listDatasets } from '../../client/index.ts';
import { encodeMessage } from '../../protocol/messages.ts';
import { HEADER_BYTES, post, problemOf, resealed, startLookup } from '../test/messages.ts';
import { numbered, Seeded } from '../test/random.ts';
import { found, Site } from '../test/site.ts';

it('lists datasets, reports health, and names what it does not have', async () => {
  const site = await Site.serving(numbered(3));
  expect(await listDatasets(site.url)).toMatchObject([{ name: 'demo', records: 3, epoch: 1 }]);
  expect((await fetch(`${site.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${site.url}/readyz`)).status).toBe(200);
  expect(await problemOf(fetch(site.route('-other')))).toBe('404 DATASET_UNKNOWN');
  expect(await problemOf(fetch(site.route('%2F..%2Fdemo')))).toBe('404 DATASET_UNKNOWN');
  expect(await problemOf(fetch(site.route('%zz')))).toBe('400 INVALID_ARGUMENT');
  expect(await problemOf(fetch(site.route('/hint')))).toBe('404 NOT_FOUND');
  expect(await problemOf(fetch(site.route('/query')))).toBe('405 METHOD_NOT_ALLOWED');
  expect(await problemOf(fetch(`${site.url}/api/v2/datasets`))).toBe('404 NOT_FOUND');
});

it.each(['keys', 'query'])('refuses a bad message to /%s, and keeps answering', async (route) => {
  const site = await Site.serving(numbered(500));
  const { upload, query } = await startLookup(site, 'key-1');
  const [good, other] = route === 'keys' ? [upload, query] : [query, upload];
  const random = new Seeded(route);
  const refusal = (body: Uint8Array) => problemOf(post(site.route(`/${route}`), body));

  for (const length of [0, 3, HEADER_BYTES - 1, HEADER_BYTES, 1000, good.length - 1]) {
    expect(await refusal(good.subarray(0, length))).toBe('400 MESSAGE_MALFORMED');
  }
  for (const extra of [1, 20 << 20]) {
    expect(await refusal(Buffer.concat([good, Buffer.alloc(extra)]))).toBe('413 MESSAGE_TOO_LARGE');
  }
  expect(await refusal(resealed(good, (bytes) => (bytes[4] = 2)))).toBe('400 MESSAGE_VERSION');
  expect(await refusal(resealed(good, (bytes) => bytes[8]!++))).toBe('409 LAYOUT_STALE');
  expect(await refusal(resealed(good, (bytes) => (bytes[6] = 0)))).toBe('400 MESSAGE_MALFORMED');
  expect(await refusal(good.with(99, good[99]! ^ 1))).toBe('400 MESSAGE_MALFORMED');
  expect(await refusal(other)).toMatch(/^4/);
  for (let round = 0; round < 5; round++) {
    expect(await refusal(random.bytes(good.length))).toBe('400 MESSAGE_MALFORMED');
    const noise = random.bytes(good.length - HEADER_BYTES);
    const enveloped = resealed(good, (bytes) => bytes.set(noise, HEADER_BYTES));
    expect(await refusal(enveloped)).toBe('400 MESSAGE_MALFORMED');
  }
  expect(await (await site.connect()).get('key-499')).toEqual(found('value 499'));
  expect(site.log.join('\n')).not.toMatch(/Error/);
});

it('names keys that it does not hold, and refuses more rows than a lookup has', async () => {
  const site = await Site.serving(numbered(500));
  const { table, query } = await startLookup(site, 'key-1');
  const unknown = resealed(query, (bytes) => bytes[24]!++);
  expect(await problemOf(post(site.route('/query'), unknown))).toBe('409 KEYS_UNKNOWN');
  const item = query.subarray(HEADER_BYTES, -16);
  const two = await encodeMessage('query', { madeFor: table.manifest.layout.id }, [item, item]);
  expect(await problemOf(post(site.route('/query'), two))).toBe('413 MESSAGE_TOO_LARGE');
});

it('keeps answering after a client leaves in the middle of an upload', async () => {
  const site = await Site.serving(numbered(500));
  const leaving = new AbortController();
  const body = new ReadableStream({ start: (stream) => stream.enqueue(new Uint8Array(100)) });
  const init = { method: 'POST', body, duplex: 'half', signal: leaving.signal };
  const uploading = fetch(site.route('/keys'), init);
  const dataset = await site.connect();
  await dataset.prepare();
  leaving.abort();
  await expect(uploading).rejects.toThrow();
  expect(await dataset.get('key-0')).toEqual(found('value 0'));
});
