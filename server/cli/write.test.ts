import { expect, it } from 'vitest';
import { cli, jsonLines } from '../test/cli.ts';
import { numbered } from '../test/random.ts';
import { Site, TOKEN } from '../test/site.ts';
import { storedRecords } from '../test/stored.ts';

const env = { BLINDFETCH_ADMIN_TOKEN: TOKEN };

it('puts and deletes any key', async () => {
  const site = await Site.serving([['a/b', 'old']]);
  const run = (command: string, ...rest: string[]) =>
    cli([command, site.url, 'demo', ...rest], { env, stdin: 'piped\n' });
  expect(await run('put', '.', '{"a": 1}')).toEqual({
    code: 0,
    stdout: '.: added (epoch 2)\n',
    stderr: '',
  });
  await run('put', '..', '--file', '-');
  await run('put', '__proto__', '{"a": "1", "b": "2"}', '--json-value');
  const deleted = await run('delete', 'a/b', '--json');
  expect(jsonLines(deleted.stdout)).toEqual([{ key: 'a/b', existed: true, epoch: 5, records: 3 }]);
  expect(storedRecords(site.data)).toEqual(
    new Map<string, unknown>([
      ['.', '{"a": 1}'],
      ['..', 'piped\n'],
      ['__proto__', { a: '1', b: '2' }],
    ]),
  );
});

it('exits 2 without the right token, and does not print the one it has', async () => {
  const site = await Site.serving(numbered(1));
  for (const token of ['', 'mistaken']) {
    const setting = { env: { BLINDFETCH_ADMIN_TOKEN: token } };
    const { code, stderr } = await cli(['delete', site.url, 'demo', 'key-0'], setting);
    expect(code).toBe(2);
    expect(stderr).toMatch('UNAUTHORIZED');
    expect(stderr).not.toMatch('mistaken');
  }
  expect(storedRecords(site.data).size).toBe(1);
});
