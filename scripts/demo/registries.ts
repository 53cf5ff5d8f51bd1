import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipIndexUrl } from './pip-index.ts';

const STALL_SECONDS = 60;

/** Returns the program's output, or throws the first line of its complaint. */
async function run(program: string, args: string[], input = ''): Promise<string> {
  const child = spawn(program, args);
  // A program that ends without reading its input reports itself through its exit code.
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  if (child.exitCode !== 0) throw new Error(stderr.trim().split('\n')[0] || `${program} failed`);
  return stdout;
}

/** npm itself downloads, so the user's registry, proxy and credentials apply. */
export async function downloadFromNpm(name: string, version: string, folder: string) {
  await run('npm', [
    'pack',
    `${name}@${version}`,
    `--pack-destination=${folder}`,
    '--ignore-scripts',
    '--loglevel=error',
    '--fetch-retries=0',
    `--fetch-timeout=${STALL_SECONDS * 1000}`,
  ]);
}

/**
 * Saves `url` and returns the address that answered. Unlike Node's fetch, curl honours proxy
 * settings and credentials in a URL. The URL travels on stdin, out of the process list.
 */
async function curl(url: URL, path: string): Promise<URL> {
  const args = [
    ...['--fail', '--silent', '--show-error', '--location', '--globoff', '--netrc-optional'],
    ...['--connect-timeout', '15', '--speed-time', String(STALL_SECONDS)],
    ...['--output', path, '--write-out', '%{url_effective}', '--config', '-'],
  ];
  return new URL(await run('curl', args, `url = ${JSON.stringify(url.href)}`));
}

/** Finds `archive` on the project's page of the user's index (PEP 503), and saves it. */
export async function downloadFromPypi(name: string, archive: string, folder: string) {
  const index = new URL(`${pipIndexUrl().replace(/\/+$/, '')}/${name}/`);
  const pagePath = join(folder, 'index.html');
  const pageUrl = await curl(index, pagePath);
  const page = await readFile(pagePath, 'utf8');
  const link = [...page.matchAll(/href=["']([^"']+)["']/g)]
    .map(([, href = '']) => new URL(href.replaceAll('&amp;', '&'), pageUrl))
    .find(({ pathname }) => pathname.endsWith(`/${archive}`));
  if (!link) throw new Error(`the index does not list ${archive}`);
  if (link.origin === index.origin) {
    link.username = index.username;
    link.password = index.password;
  }
  await curl(link, join(folder, archive));
}
