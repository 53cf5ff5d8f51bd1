/** A scheme with a hint, which the browser keeps. */
import type { RecordingProxy } from './support/proxy.ts';
import { expect, test } from './support/test.ts';

const downloads = ({ exchanges }: RecordingProxy): number =>
  exchanges.filter(({ path }) => /\/hint\b/.test(path)).length;

/** Runs in the page. Flips one bit of the stored hint. */
async function damageHint(): Promise<void> {
  const opening = indexedDB.open('blindfetch');
  await new Promise((resolve) => (opening.onsuccess = resolve));
  const transaction = opening.result.transaction('hintPieces', 'readwrite');
  const finding = transaction.objectStore('hintPieces').openCursor();
  await new Promise((resolve) => (finding.onsuccess = resolve));
  if (!finding.result) throw new Error('No hint is stored.');
  const piece = finding.result.value as Uint8Array;
  piece[1000] = (piece[1000] ?? 0) ^ 1;
  finding.result.update(piece);
  await new Promise((resolve) => (transaction.oncomplete = resolve));
  opening.result.close();
}

test('a hint is kept across a reload, and replaced when it is damaged', async ({
  visitor,
  wire,
}) => {
  const { page, result } = visitor;
  const reload = async (): Promise<void> => {
    await page.reload();
    await expect(result).toContainText('Good morning');
  };
  await visitor.open('notes-simple');
  await expect(page.getByRole('complementary', { name: 'Set-up' })).toContainText(
    /hint of [\d.]+ [KM]iB/,
  );
  expect(downloads(wire)).toBe(0);

  const release = wire.hold('/hint');
  await visitor.lookUp('greeting');
  await expect(result.getByRole('progressbar', { name: /downloading the hint/ })).toBeVisible();
  release();
  await expect(result).toContainText('Good morning');
  await expect(visitor.saw).toContainText(/Hint download[\d.]+ [KM]iB in/);

  await reload();
  await expect(visitor.saw).not.toContainText('Hint download');
  expect(downloads(wire)).toBe(1);

  await page.evaluate(damageHint);
  await reload();
  expect(downloads(wire)).toBe(2);
  await reload();
  expect(downloads(wire)).toBe(2);
  expect(wire.posts).toEqual(Array(4).fill('query 200'));
});

test('a full store costs a download, and not the lookup', async ({ visitor, wire }) => {
  const { page } = visitor;
  await visitor.open('notes-simple');
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', {
    origin: new URL(wire.url).origin,
    quotaSize: 50_000,
  });
  await page.reload();
  await visitor.lookUp('greeting');
  await expect(visitor.result).toContainText('Good morning');
  await page.reload();
  await expect(visitor.result).toContainText('Good morning');
  expect(downloads(wire)).toBe(2);
  expect((await visitor.stored('hints')).entries).toBe(0);
});
