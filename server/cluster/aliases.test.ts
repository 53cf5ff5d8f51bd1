import { expect, it } from 'vitest';
import { SignedSite } from '../dataset/signing/test/signed.ts';
import { WIDE, WikiModel } from '../test/redirects.ts';
import { Site } from '../test/site.ts';
import { healed, Rig } from './test/rig.ts';

it('serves a signed alias table through two coordinators, writes and a rebuild', async () => {
  const [rig, site, other] = [await Rig.start(), new SignedSite(), new Site()];
  const model = new WikiModel('cluster');
  await site.importWiki(model.pages, { ...WIDE, sign: site.key });
  await rig.workers(2);
  const writer = [site.delegate()];
  await rig.coordinator(site, { shards: 2, replicas: 1 }, { writer });
  await healed(site.url, 2);
  await rig.coordinator(other, {}, { writer });
  await healed(other.url, 2);
  const wiki = await site.trusting(other.url);
  const { layout } = await other.manifest();
  await model.expectOf(wiki);

  await model.put(site.admin, ['Name 3'], 5);
  await model.delete(other.admin, 'Name 4');
  expect((await other.manifest()).layout).toEqual(layout);
  await model.expectOf(wiki, ['Name 3', 'Name 4']);

  await model.put(site.admin, ['Page 1'], 18_000);
  const rebuilt = (await other.manifest()).layout;
  expect([layout.aliasTable, rebuilt.aliasTable]).not.toContain(undefined);
  expect(rebuilt.salt).not.toBe(layout.salt);
  await healed(site.url, 2);
  const changed = await model.change(site.admin);
  await model.expectOf(wiki, [...changed, 'TEA']);
});

it('still follows redirects after a worker’s loss', async () => {
  const [rig, site, model] = [await Rig.start(), new Site(), new WikiModel('loss')];
  await site.importWiki(model.pages, WIDE);
  const [lost] = await rig.workers(2);
  await rig.coordinator(site, { shards: 2, replicas: 2 });
  await healed(site.url, 2);
  await lost!.close();
  await model.expectOf(await site.connect(), ['Name 3', 'Missing']);
});
