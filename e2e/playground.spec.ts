/** One key under every scheme. */
import { formatBytes } from '../protocol/bytes.ts';
import { expect, test } from './support/test.ts';
import { outwardly, wordsSent } from './support/traffic.ts';

test('the playground plots what each scheme moved, whatever the key', async ({ visitor, wire }) => {
  const { page, result } = visitor;
  const row = (scheme: string) => result.getByRole('row', { name: scheme });
  await page.goto(`${wire.url}#/playground`);

  const recordings = [];
  for (const [key, shown] of [
    ['unwritten', 'No record with this key'],
    ['greeting', 'Good morning'],
  ] as const) {
    await expect(visitor.box).toBeVisible();
    wire.exchanges = [];
    await visitor.lookUp(key);
    await expect(result).toContainText(shown, { timeout: 60_000 });
    await expect(result).toContainText('All 3 answers agree');
    expect(wordsSent(key, wire.exchanges)).toEqual([]);
    const calls = wire.exchanges.filter(({ path }) => path.includes('/api/'));
    recordings.push(calls.map(outwardly));
  }
  expect(recordings[1]).toEqual(recordings[0]);
  const firstPart = row('Spiral').getByRole('img').first().locator('span').first();
  await expect(firstPart).toHaveCSS('background-color', /^rgb\(/);
  await visitor.inspect('playground');

  const keys = wire.exchanges.find(({ path }) => path.endsWith('/notes/keys'));
  await expect(row('Spiral').getByRole('img').last()).toHaveAccessibleName(
    new RegExp(`^Set-up ${formatBytes(keys?.body.length ?? 0)}, Sent`),
  );
  await page.getByRole('radio', { name: 'Later lookups' }).check();
  for (const [scheme, name] of [
    ['Spiral', 'notes'],
    ['Packed', 'notes-packed'],
    ['SimplePIR', 'notes-simple'],
  ] as const) {
    const query = wire.exchanges.findLast(({ path }) => path.endsWith(`/${name}/query`));
    const moved = (query?.body.length ?? 0) + (query?.reply?.body.length ?? 0);
    await expect(row(scheme).getByRole('cell')).toHaveText([/^[\d.]+ m?s$/, formatBytes(moved)]);
  }

  const release = wire.hold('/query');
  await visitor.lookUp('blank');
  await result.getByRole('button', { name: 'Cancel' }).click();
  await expect(result.getByText('Not run yet')).toHaveCount(3);
  release();
});
