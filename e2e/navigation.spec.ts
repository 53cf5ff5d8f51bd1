/** The fragment as the app's whole state, and hosting under a path. */
import { AWKWARD_TITLE } from './support/datasets.ts';
import { expect, test } from './support/test.ts';

test('back, forward and bookmarks keep a key full of punctuation', async ({
  visitor,
  newVisitor,
  wire,
}) => {
  const { page } = visitor;
  await visitor.open('wikipedia');
  await visitor.lookUp(AWKWARD_TITLE);
  await visitor.sees(AWKWARD_TITLE);
  const bookmark = page.url();
  expect(bookmark.split('#')[0]).toBe(wire.url);
  await expect(page).toHaveTitle('Wikipedia · Blindfetch');

  await visitor.lookUp('Pebble');
  await visitor.sees('Pebble');
  await page.goBack();
  await visitor.sees(AWKWARD_TITLE);
  await expect(visitor.box).toHaveValue(AWKWARD_TITLE);
  await page.goForward();
  await visitor.sees('Pebble');
  expect(wire.posts).toEqual(['keys 201', ...Array(4).fill('query 200')]);

  const other = await newVisitor();
  await other.page.goto(bookmark);
  await other.sees(AWKWARD_TITLE);
});

test('keys outlast a visit to another page', async ({ visitor, wire }) => {
  const { page } = visitor;
  await visitor.open('notes');
  await visitor.lookUp('greeting');
  await visitor.sees('greeting');
  await page.getByRole('link', { name: 'Blindfetch' }).click();
  await page.getByRole('link', { name: 'notes' }).click();
  await expect(visitor.result).toBeEmpty();
  await visitor.lookUp('blank');
  await visitor.sees('blank');
  expect(wire.posts).toEqual(['keys 201', 'query 200', 'query 200']);
});

test('a later lookup supersedes one that is under way', async ({ visitor, wire }) => {
  const release = wire.hold('/query');
  await visitor.open('notes');
  await visitor.lookUp('greeting');
  await expect.poll(() => wire.posts).toHaveLength(2);
  await visitor.lookUp('blank');
  await expect.poll(() => wire.posts).toHaveLength(3);
  release();
  await visitor.sees('blank');
});

test('a broken link says what is wrong', async ({ visitor, wire }) => {
  await visitor.open('gone%?key=%');
  await expect(visitor.page.getByRole('heading', { name: 'No such dataset' })).toBeVisible();
  await visitor.open('bitcoin?key=nonsense');
  await expect(visitor.alert).toContainText('not a Bitcoin address');
  expect(wire.posts).toEqual([]);
});

test('the app works under a sub-path', async ({ visitor, wire }) => {
  wire.prefix = '/tools/private/';
  await visitor.open();
  await visitor.page.getByRole('link', { name: 'Wikipedia' }).click();
  await visitor.tryExample('Lighthouse');
  await visitor.sees('Lighthouse');
  expect(wire.posts).toEqual(['keys 201', 'query 200']);
  expect(wire.exchanges.filter(({ path }) => !path.startsWith(wire.prefix))).toEqual([]);
});
