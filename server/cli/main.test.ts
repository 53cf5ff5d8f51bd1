import { exec } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, vi } from 'vitest';
import { cli, jsonLines, serveInChild } from '../test/cli.ts';
import { numbered, type Records, Seeded } from '../test/random.ts';
import { Site, THOROUGH } from '../test/site.ts';

/** Runs the curl commands that `encode` or `decode` printed. */
async function carry(printed: string): Promise<void> {
  const commands = printed.split('\n').filter((line) => line.startsWith('curl '));
  for (const command of commands) await promisify(exec)(command);
}

it('imports, serves and gets, with results on stdout and the stated exit codes', async () => {
  const site = new Site();
  const file = site.file('parts.csv', 'code,label\nA1,bolt\nA2,\n');
  const importing = [
    'import',
    file,
    '--name',
    'parts',
    '--scheme',
    'spiral',
    '--data',
    site.data,
    '--json',
  ];
  expect(jsonLines((await cli([...importing, '--dry-run'])).stdout)).toMatchObject([
    { records: 2 },
  ]);
  expect(existsSync(site.data)).toBe(false);
  const imported = await cli(importing);
  expect(imported.code).toBe(0);
  expect(jsonLines(imported.stdout)).toMatchObject([{ name: 'parts', scheme: 'spiral', epoch: 1 }]);

  const { url, stop, output } = await serveInChild(site.data, {
    flags: ['--watch'],
    env: { BLINDFETCH_ISA: 'portable' },
  });
  expect(await cli(['get', url, 'parts', 'A1'])).toEqual({ code: 0, stdout: 'bolt\n', stderr: '' });
  const some = await cli(['get', url, 'parts', 'A2', 'A3', '--json']);
  expect(some.code).toBe(1);
  expect(jsonLines(some.stdout)).toEqual([
    { key: 'A2', found: true, value: '' },
    { key: 'A3', found: false, value: null },
  ]);
  const unknown = await cli(['get', url, 'nuts', 'A1', '--json']);
  expect(unknown).toMatchObject({ code: 2, stdout: '' });
  expect(jsonLines(unknown.stderr)).toMatchObject([{ code: 'DATASET_UNKNOWN' }]);
  site.file('parts.csv', 'code,label\nA1,nut\n');
  await vi.waitFor(() => expect(output()).toMatch('parts: epoch 2'), { timeout: 90_000 });
  expect(await (await site.connect(url, 'parts')).get('A1')).toMatchObject({ value: 'nut' });
  expect(await stop('SIGTERM')).toBe(0);
  expect(output()).toMatch('portable kernels');
  expect(output()).not.toMatch('A1');
});

it('exits 2 on a mistake, and says which', async () => {
  const site = new Site();
  const file = site.file('one.csv', 'a,b\n1,2\n');
  const mistakes: [string[], RegExp][] = [
    [['frobnicate'], /unknown command/],
    [['import', file, '--name', '../up', '--data', site.data], /cannot name a dataset/],
    [['import', file, '--name', 'n', '--data', site.data, '--scheme', 'x'], /no scheme named "x"/],
    [['decode', '--dir', site.folder], /secret\.json/],
  ];
  for (const [args, message] of mistakes) {
    expect(await cli(args)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  }
});

it('lets curl carry a lookup, and reports a refusal that it saved', async () => {
  const site = await Site.serving(numbered(500));
  const dir = join(site.folder, "a lookup's files");
  const { stdout } = await cli(['encode', site.url, 'demo', 'key-42', '--dir', dir]);
  expect(statSync(join(dir, 'secret.json')).mode & 0o777).toBe(0o600);
  await carry(stdout.slice(stdout.indexOf('\n')));
  const early = await cli(['decode', '--dir', dir]);
  expect(early).toMatchObject({ code: 2, stderr: expect.stringMatching('KEYS_UNKNOWN') });
  await carry(stdout);
  expect(await cli(['decode', '--dir', dir])).toMatchObject({ code: 0, stdout: 'value 42\n' });
});

it.runIf(THOROUGH)('lets curl carry a lookup by encrypted key', async () => {
  const site = await Site.serving([['A1', 'bolt']], { scheme: 'pantheon' });
  const dir = ['--dir', join(site.folder, 'lookup')];
  await carry((await cli(['encode', site.url, 'demo', 'A1', ...dir])).stdout);
  expect(await cli(['decode', ...dir])).toMatchObject({ code: 0, stdout: 'bolt\n' });
});

it.runIf(THOROUGH)('lets curl carry a lookup of two rounds', async () => {
  const site = new Site();
  const redirects = numbered(5).map(([title]): Records[0] => [title, '>Tea']);
  await site.importWiki([['Tea', new Seeded('tea').text(500)], ...redirects]);
  await site.serve();
  const dir = ['--dir', join(site.folder, 'lookup')];
  await carry((await cli(['encode', site.url, 'demo', 'key-3', ...dir])).stdout);
  await carry((await cli(['decode', ...dir])).stdout);
  const { stdout } = await cli(['decode', ...dir, '--json']);
  expect(jsonLines(stdout)).toMatchObject([{ key: 'key-3', found: true, value: { title: 'Tea' } }]);
});

it('takes a pipe, and exports, lists, backs up, removes and restores', async () => {
  const site = new Site();
  const backup = join(site.folder, 'backup');
  const run = async (line: string, stdin?: string) => {
    const { code, stdout, stderr } = await cli(
      [...line.split(' '), '--data', site.data, '--json'],
      { stdin },
    );
    expect(code, stderr).toBe(0);
    return stdout;
  };
  await site.importWiki([['Tea', 'A drink.']]);
  await run('import - --name copy --scheme spiral', await run('export demo'));
  await run(`backup ${backup} copy`);
  await run('remove copy demo');
  await run(`restore ${backup}`);
  expect(jsonLines(await run('list'))).toMatchObject([
    { name: 'copy', kind: 'wikipedia', records: 1 },
  ]);
});
