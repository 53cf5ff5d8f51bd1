import { expect, it } from 'vitest';
import { Site } from '../test/site.ts';

it('lists a wiki’s titles as of its latest write, and no other kind’s keys', async () => {
  const site = new Site();
  await site.importWiki([
    ['Tea', 'A drink.'],
    ['Cha', '>Tea'],
    ['Lost', '>Nowhere'],
  ]);
  await site.importRecords([['key', 'value']], { name: 'table' });
  await site.serve();
  const titles = async () => (await fetch(site.route('/titles'))).json();

  expect(await titles()).toEqual({ titles: ['Cha', 'Tea'], complete: true });
  await site.admin.write('demo', [{ key: 'milk', value: 'Another.' }]);
  expect(await titles()).toEqual({ titles: ['Cha', 'Milk', 'Tea'], complete: true });
  expect((await fetch(`${site.url}/api/v1/datasets/table/titles`)).status).toBe(404);
});
