import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readProof } from '../../../client/lookup/proof.ts';
import { loadModule } from '../../../client/table/load-node.ts';
import { requireFile } from '../../store/datasets.ts';
import { companionsOf } from '../../store/folder.ts';
import { Store } from '../../store/store.ts';
import { encodeAlias } from '../../store/values.ts';
import { cli } from '../../test/cli.ts';
import { WIDE, WikiModel } from '../../test/redirects.ts';
import { Site } from '../../test/site.ts';
import { SignedSite, UNVERIFIED } from './test/signed.ts';

/** With enough rows for each to carry a path. */
async function signedWiki() {
  const [site, model] = [new SignedSite(), new WikiModel('signed', 150)];
  const { manifest } = await site.importWiki(model.pages, { ...WIDE, sign: site.key });
  expect(manifest.layout.aliasTable).toBeDefined();
  expect(manifest.layout.reserved).toBeGreaterThan(0);
  return { site, model };
}

it('proves aliases and absence, and verifies them through writes', async () => {
  const { site, model } = await signedWiki();
  await site.serve({ writer: [site.delegate()] });
  const [wiki, module] = [await site.trusting(), await loadModule()];
  for (const title of ['Name 3', 'Missing']) {
    const { proof, ...result } = await wiki.get(title, { proof: true });
    expect(result).toMatchObject({ ...model.resultOf(title), verified: true });
    expect([proof!.aliasRows!.length, proof!.rows.length]).toEqual([1, 1]);
    const read = (document: unknown) => readProof(module, document, site.trust);
    expect((await read(JSON.parse(JSON.stringify(proof)))).result).toEqual(result);
    const [[number, text]] = proof!.aliasRows as [[number, string]];
    // A row's path lies outside its checksum.
    const row = Buffer.from(text, 'base64');
    row.writeUInt8(row.at(-1)! ^ 1, row.length - 1);
    const aliasRows = [[number, row.toString('base64')]];
    await expect(read({ ...proof, aliasRows })).rejects.toMatchObject(UNVERIFIED);
  }

  for (let i = 0; i < 2; i++) await model.expectOf(wiki, await model.change(site.admin));
  await model.expectOf(wiki);
  // So many keys fetch the whole table.
  await model.expectOf(wiki, model.pages.map(([title]) => title).slice(0, 64));
});

it('refuses a redirect that the host has changed in the alias table alone', async () => {
  const { site, model } = await signedWiki();
  const prefix = requireFile(site.data, 'demo');
  const store = Store.open(prefix);
  store.put('Name 3', encodeAlias('Tea'), 'Tea');
  store.close();
  // The records' table stays in the cache, as it was signed.
  for (const cache of companionsOf(`${prefix}-aliases_`)) rmSync(cache);
  await site.serve();
  expect(await (await site.connect()).get('Name 3')).toMatchObject(model.resultOf('Tea'));
  await expect((await site.trusting()).get('Name 3')).rejects.toMatchObject(UNVERIFIED);
});

it('verifies on a host that has only the export', async () => {
  const [{ site, model }, host] = [await signedWiki(), new Site()];
  const file = join(site.folder, 'export');
  expect((await cli(['export', 'demo', '--data', site.data, '--output', file])).code).toBe(0);
  expect((await cli(['import', file, '--name', 'demo', '--data', host.data])).code).toBe(0);
  await host.serve();
  await model.expectOf(await site.trusting(host.url));
});
