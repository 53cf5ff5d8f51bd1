/** A journey through each page. */
import { MARKUP } from './support/datasets.ts';
import { expect, test } from './support/test.ts';

test('home leads to an article by keyboard alone', async ({ visitor }) => {
  const { page } = visitor;
  await visitor.open();
  await expect(page.getByRole('heading', { level: 1 })).toContainText('never learns what');
  await expect(page.getByRole('list', { name: 'Datasets' }).getByRole('link')).toHaveText([
    'redirects',
    'Wikipedia',
    'DNS',
    'Bitcoin',
    'hinted',
    'keyless',
    'notes',
    'parts',
  ]);
  await expect(page.getByRole('contentinfo')).toContainText('no outside security audit');

  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await expect(page.getByRole('heading', { name: 'Wikipedia', level: 1 })).toBeFocused();
  await page.keyboard.press('Tab');
  await page.keyboard.type('pebble\n');
  await visitor.sees('Pebble');
  await expect(page.getByLabel('Article title')).toBeFocused();
});

test('Wikipedia shows structure, source, cost, redirects and absence', async ({ visitor }) => {
  const { page, result } = visitor;
  await visitor.open('wikipedia');
  const about = page.getByRole('complementary', { name: 'About this data' });
  for (const fact of ['A made-up encyclopedia', '3 March 2021', 'CC0', 'A few articles']) {
    await expect(about).toContainText(fact);
  }

  await visitor.tryExample('Lighthouse');
  await expect(result.getByRole('article')).toMatchAriaSnapshot(`
    - heading "Lighthouse" [level=2]
    - paragraph: A lighthouse guides ships.
    - heading "Parts" [level=3]
    - list:
      - listitem: The lamp
      - listitem: The stairs
    - heading "Lenses" [level=4]
    - paragraph: A lens gathers the light.
  `);
  const cost = page.getByRole('complementary', { name: 'What the server saw' });
  await expect(cost).toContainText(/Lookup[\d.]+ m?s.*Sent[\d.]+ KiB.*Received[\d.]+ KiB/);
  await expect(cost).toContainText(/Key set-up[\d.]+ [KM]iB/);

  await visitor.lookUp('beacon_tower');
  await expect(result).toContainText('Redirected from Beacon tower');
  await visitor.sees('Lighthouse');
  await expect(cost).not.toContainText('Key set-up');

  await visitor.lookUp('Unwritten');
  await visitor.sees('No article with this title');
  await expect(visitor.alert).toHaveCount(0);
});

test('a table shows strings, empty values and columns', async ({ visitor }) => {
  const { result } = visitor;
  await visitor.open('notes');
  await visitor.lookUp('__proto__');
  await expect(result).toContainText('An ordinary record');
  await visitor.lookUp('blank');
  await expect(result).toContainText('Empty value');
  await visitor.lookUp('Greeting');
  await visitor.sees('No record with this key');

  await visitor.open('parts');
  await expect(visitor.page.getByLabel('Key', { exact: true })).toBeEmpty();
  await visitor.lookUp('B-12');
  await expect(result).toMatchAriaSnapshot(`
    - heading "B-12"
    - term: name
    - definition: Brass bolt
    - term: stock
    - definition: "40"
  `);
});

for (const [dataset, key, shown] of [
  ['wikipedia', 'Trapdoor', MARKUP],
  ['dns', 'trap.example.org', MARKUP.replaceAll('"', "'")],
  ['notes', 'trap', MARKUP],
] as const) {
  test(`markup in ${dataset} is text, and fits a phone`, async ({ visitor, wire }) => {
    const { page, result } = visitor;
    await page.setViewportSize({ width: 320, height: 640 });
    await visitor.open(dataset);
    await visitor.lookUp(key);
    await expect(result).toContainText(shown);
    await expect(result.locator('img, script, a')).toHaveCount(0);
    await visitor.linger();
    expect(wire.exchanges.at(-1)?.path).toMatch(/\/query$/);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThan(321);
  });
}
