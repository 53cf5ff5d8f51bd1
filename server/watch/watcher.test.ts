import { renameSync } from 'node:fs';
import { expect, it } from 'vitest';
import { importDataset } from '../import/pipeline.ts';
import { found, Site } from '../test/site.ts';
import { Watcher } from './watcher.ts';

it('imports a settled change with the same flags, and never at the cost of data', async () => {
  const site = new Site();
  const file = site.file('parts.csv', 'label,code\nbolt,A1\n');
  await site.importFile(file, { scheme: 'spiral', key: 'code', examples: ['A1'] });
  await site.serve();
  const dataset = await site.connect();
  const log: string[] = [];
  const watcher = new Watcher(site.data, (line) => log.push(line), importDataset);
  /** Saves as an editor does, and returns what three looks then have to say. */
  async function save(text: string): Promise<string> {
    renameSync(site.file('swap', text), file);
    await watcher.look();
    expect(log).toEqual([]);
    await watcher.look();
    await watcher.look();
    await site.server.catalog.refresh();
    return log.splice(0).join('\n');
  }
  await watcher.look();
  await watcher.look();
  expect(log.splice(0)).toEqual([`demo: watching ${file}`]);

  expect(await save('label,code\n"open,A1\n')).toMatch(
    /^.*importing\n.*keeps serving.*parts\.csv:2.*$/,
  );
  expect(await save('')).toMatch(/^demo: its source is empty.*$/);
  expect(await dataset.get('A1')).toEqual(found('bolt'));
  expect(await save('label,code\nnut,A1\n')).toMatch(/^.*importing$/);
  expect(await dataset.get('A1')).toEqual(found('nut'));
  expect(await site.manifest()).toMatchObject({ epoch: 2, scheme: 'spiral', examples: ['A1'] });
  expect(JSON.stringify(await site.manifest())).not.toMatch(site.folder);

  await site.admin.put('demo', 'A2', 'washer');
  expect(await save('label,code\nrivet,A1\n')).toMatch('would discard writes');
  expect(await dataset.get('A2')).toEqual(found('washer'));
});
