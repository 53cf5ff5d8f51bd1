/** What a saved lookup leaves in its folder. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { cli } from '../test/cli.ts';
import { HEADER_BYTES, post, resealed } from '../test/messages.ts';
import { numbered, type Records, Seeded } from '../test/random.ts';
import { WIDE, WikiModel } from '../test/redirects.ts';
import { Site } from '../test/site.ts';

async function encoded(site: Site, key: string) {
  const dir = join(site.folder, key);
  expect((await cli(['encode', site.url, 'demo', key, '--dir', dir])).code).toBe(0);
  const send = (route: string) =>
    post(site.route(`/${route}`), readFileSync(join(dir, `${route}.bin`)));
  if (existsSync(join(dir, 'keys.bin'))) await send('keys');
  async function decode(change = (reply: Uint8Array) => reply) {
    const reply = new Uint8Array(await (await send('query')).arrayBuffer());
    writeFileSync(join(dir, 'reply.bin'), change(reply));
    const { code, stdout, stderr } = await cli(['decode', '--dir', dir]);
    return { code, said: stdout + stderr, secret: existsSync(join(dir, 'secret.json')) };
  }
  return { dir, decode };
}

it('keeps the secret only until a reply has been decrypted', async () => {
  const site = await Site.serving(numbered(500));
  const { dir, decode } = await encoded(site, 'key-42');
  expect(await decode((reply) => reply.subarray(1))).toMatchObject({ code: 2, secret: true });
  expect(await decode()).toEqual({ code: 0, said: 'value 42\n', secret: false });
  for (const name of readdirSync(dir))
    expect(readFileSync(join(dir, name)).includes('key-42')).toBe(false);
  expect((await decode()).said).toMatch(/removes it once a lookup has ended/);

  const forged = (reply: Uint8Array) => resealed(reply, (bytes) => bytes.fill(0x55, HEADER_BYTES));
  expect(await (await encoded(site, 'key-1')).decode(forged)).toMatchObject({
    code: 2,
    secret: false,
  });
});

it('ends a lookup whose two rounds are of two epochs', async () => {
  const site = new Site();
  const redirects = numbered(30).map(([title]): Records[0] => [title, '>Tea']);
  await site.importWiki([['Tea', new Seeded('tea').text(900)], ...redirects]);
  await site.serve();
  const { decode } = await encoded(site, 'key-3');
  expect(await decode()).toMatchObject({ code: 0, secret: true });
  await site.admin.delete('demo', 'Key-9');
  expect(await decode()).toEqual({
    code: 2,
    said: expect.stringMatching('EPOCH_CHANGED'),
    secret: false,
  });
});

it('follows a redirect through an alias table', async () => {
  const [site, model] = [new Site(), new WikiModel('saved')];
  const { manifest } = await site.importWiki(model.pages, WIDE);
  expect(manifest.layout.aliasTable).toBeDefined();
  await site.serve();
  const { decode } = await encoded(site, 'TEA');
  expect(await decode()).toMatchObject({ code: 0, secret: true });
  expect(await decode()).toEqual({
    code: 0,
    said: expect.stringContaining(new Map(model.pages).get('Page 1')!),
    secret: false,
  });
});
