/** A scheme with neither keys nor a hint, and several lookups at once. */
import { type Sdk, serveSdk } from './support/sdk.ts';
import { expect, test } from './support/test.ts';
import { observable } from './support/traffic.ts';

test('a packed lookup needs no set-up, and is the same for every key', async ({
  visitor,
  wire,
}) => {
  const { page, result } = visitor;
  await visitor.open('keyless');
  await expect(page.getByRole('complementary', { name: 'Set-up' })).toContainText('stands alone');
  await expect(page.getByRole('checkbox')).toHaveCount(0);
  await visitor.lookUp('greeting');
  await expect(result).toContainText('Good morning');
  await expect(result).not.toContainText(/set-up|hint/i);
  await visitor.lookUp('unwritten');
  await visitor.sees('No record with this key');
  await visitor.linger();

  const [present, ...others] = observable(wire.exchanges).lookup;
  expect(present?.request).toMatch(/\/query$/);
  expect(others).toEqual([present]);
});

test('getMany sends the same traffic for any keys, however few', async ({ visitor, wire }) => {
  const entry = await serveSdk(wire);
  await visitor.open();
  const getMany = async (keys: string[]) => {
    wire.exchanges = [];
    const outcome = await visitor.page.evaluate(
      async ([url, asked]) => {
        const { connect } = (await import(url)) as Sdk;
        const dataset = await connect('.', 'keyless');
        try {
          return await dataset.getMany(asked, { padTo: 4 });
        } catch (error) {
          return (error as { code: string }).code;
        } finally {
          await dataset.close();
        }
      },
      [entry, keys] as const,
    );
    return { outcome, posts: wire.posts, traffic: observable(wire.exchanges).lookup };
  };

  const mixed = await getMany(['greeting', 'unwritten', 'blank']);
  expect(mixed.outcome).toEqual([
    { found: true, value: 'Good morning' },
    { found: false },
    { found: true, value: '' },
  ]);
  expect(mixed.posts).toContain('query 200');
  expect(await getMany(['unwritten'])).toEqual({ ...mixed, outcome: [{ found: false }] });
  expect(await getMany(['a', 'b', 'c', 'd', 'e'])).toMatchObject({
    outcome: 'INVALID_ARGUMENT',
    posts: [],
  });
});
