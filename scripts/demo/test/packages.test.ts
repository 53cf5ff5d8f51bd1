import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readPackagedFile } from '../packages.ts';
import { pipIndexUrl } from '../pip-index.ts';
import { mockRegistry, temporaryFolder } from './registry.ts';

const read = async (file, cache) => Buffer.from(await readPackagedFile(file, cache)).toString();

test('a wheel is downloaded once, and again if the cached copy is damaged', async () => {
  const registry = await mockRegistry();
  const cache = temporaryFolder();
  const file = registry.publishWheel('facts', 'one fact');
  expect(await read(file, cache)).toBe('one fact');
  expect(await read(file, cache)).toBe('one fact');
  expect(registry.requests).toHaveLength(2);

  writeFileSync(join(cache, file.archive), 'damaged');
  expect(await read(file, cache)).toBe('one fact');
  expect(registry.requests).toHaveLength(4);
});

test('a tarball comes from the configured registry, and none of its scripts run', async () => {
  const registry = await mockRegistry();
  const cache = temporaryFolder();
  const touch = `touch ${join(cache, 'ran')}`;
  const file = registry.publishTarball('facts', 'two facts', { prepack: touch, install: touch });
  expect(await read(file, cache)).toBe('two facts');
  expect(existsSync(join(cache, 'ran'))).toBe(false);
});

test('an archive with another hash is refused and not kept', async () => {
  const registry = await mockRegistry();
  const cache = temporaryFolder();
  const file = registry.publishWheel('facts', 'one fact');
  registry.publishWheel('facts', 'another fact');
  await expect(read(file, cache)).rejects.toThrow('does not have the pinned SHA-256');
  expect(readdirSync(cache)).toEqual([]);
});

test('an absent project, release or member is named', async () => {
  const registry = await mockRegistry();
  const cache = temporaryFolder();
  const file = registry.publishWheel('facts', 'one fact');
  await expect(read({ ...file, name: 'absent' }, cache)).rejects.toThrow('404');
  await expect(read({ ...file, registry: 'npm' }, cache)).rejects.toThrow('npm');
  await expect(read({ ...file, archive: 'b.whl' }, cache)).rejects.toThrow('does not list b.whl');
  await expect(read({ ...file, member: 'b.txt' }, cache)).rejects.toThrow('holds no b.txt');
});

test("credentials in the index's URL reach its page and its files", async () => {
  const registry = await mockRegistry();
  vi.stubEnv('PIP_INDEX_URL', `${registry.origin.replace('//', '//ann:pass@')}/simple`);
  await read(registry.publishWheel('facts', 'one fact'), temporaryFolder());
  const basic = `Basic ${btoa('ann:pass')}`;
  expect(registry.requests.map((request) => request.authorization)).toEqual([basic, basic]);
});

test("the index is chosen in pip's order of precedence", () => {
  const HOME = temporaryFolder();
  mkdirSync(join(HOME, '.config/pip'), { recursive: true });
  writeFileSync(
    join(HOME, '.config/pip/pip.conf'),
    '[global]\n[install]\nextra-index-url = https://extra.example\nindex-url = https://user.example\n',
  );
  const PIP_CONFIG_FILE = join(HOME, 'named.conf');
  writeFileSync(PIP_CONFIG_FILE, '[install]\r\nindex_url: https://named.example\r\n');

  expect(pipIndexUrl({ HOME })).toBe('https://user.example');
  expect(pipIndexUrl({ HOME, PIP_CONFIG_FILE })).toBe('https://named.example');
  expect(pipIndexUrl({ HOME, PIP_CONFIG_FILE, PIP_INDEX_URL: 'https://env.example' })).toBe(
    'https://env.example',
  );
});
