/** What the server can observe is the same for every key. */
import { parseManifest } from '../protocol/manifest.ts';
import { LONG_ARTICLE_END } from './support/datasets.ts';
import { expect, test } from './support/test.ts';
import { observable, wordsSent } from './support/traffic.ts';

type Case = [key: string, shown: string];

const TITLES: Case[] = [
  ['Pebble', 'a small stone'],
  ['Chronicle', LONG_ARTICLE_END],
  ['Beacon tower', 'guides ships'],
  ['Unwritten', 'No article with this title'],
];

const DATASETS: { dataset: string; indirect: boolean; cases: Case[] }[] = [
  { dataset: 'wikipedia', indirect: false, cases: TITLES },
  { dataset: 'redirects', indirect: true, cases: TITLES },
];

for (const { dataset, indirect, cases } of DATASETS) {
  test(`traffic to ${dataset} is the same for every key`, async ({ newVisitor, wire, server }) => {
    const path = `/api/v1/datasets/${dataset}`;
    const manifest = parseManifest(await (await fetch(server.url + path)).json());
    expect(manifest.layout.indirect).toBe(indirect);

    const recordings = [];
    for (const [key, shown] of cases) {
      wire.exchanges = [];
      const visitor = await newVisitor();
      await visitor.open(dataset);
      await visitor.lookUp(key);
      await expect(visitor.result).toContainText(shown);
      await visitor.page.getByRole('contentinfo').scrollIntoViewIfNeeded();
      await visitor.linger();
      await visitor.page.close();
      expect(wordsSent(key, wire.exchanges)).toEqual([]);
      recordings.push(observable(wire.exchanges));
    }

    const [first, ...others] = recordings;
    expect(first?.loading.map(({ request }) => request)).toEqual(
      expect.arrayContaining(['GET /', `GET ${path}`, expect.stringMatching(/\.wasm$/)]),
    );
    expect(first?.lookup.map(({ request }) => request)).toEqual([
      `POST ${path}/keys`,
      ...Array(indirect ? 2 : 1).fill(`POST ${path}/query`),
    ]);
    for (const { bytes } of first?.lookup ?? []) expect(bytes).toBeGreaterThan(1000);
    for (const other of others) expect(other).toEqual(first);
  });
}

test('typing sends nothing, and a repeated key is a new query', async ({ visitor, wire }) => {
  const { box } = visitor;
  await visitor.open('wikipedia');
  await visitor.lookUp('Pebble');
  await visitor.sees('Pebble');
  const earlier = wire.exchanges.length;

  await box.clear();
  await box.pressSequentially('Pebble');
  await visitor.page.getByRole('button', { name: 'Lighthouse' }).hover();
  await visitor.linger();
  expect(wire.exchanges).toHaveLength(earlier);
  await expect(box).toHaveAttribute('spellcheck', 'false');
  await expect(box).toHaveAttribute('autocomplete', 'off');

  await box.press('Enter');
  await expect.poll(() => wire.posts).toEqual(['keys 201', 'query 200', 'query 200']);
  const [before, again] = wire.exchanges.slice(-2).map(({ body }) => body.toString('hex'));
  expect(again).not.toBe(before);
});

test('WebAssembly runs in the worker alone', async ({ visitor }) => {
  const { page } = visitor;
  await page.addInitScript(() => {
    Object.defineProperty(window, 'WebAssembly', { value: undefined });
  });
  await visitor.open('notes');
  await visitor.lookUp('greeting');
  await expect(visitor.result).toContainText('Good morning');

  const loaded = (): string[] => performance.getEntriesByType('resource').map(({ name }) => name);
  const wasm = expect.stringMatching(/\.wasm$/);
  expect(await page.evaluate(() => typeof WebAssembly)).toBe('undefined');
  expect(await page.evaluate(loaded)).not.toContainEqual(wasm);
  expect(page.workers()).toHaveLength(1);
  expect(await page.workers()[0]?.evaluate(loaded)).toContainEqual(wasm);
});
