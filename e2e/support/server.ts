import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { type Fixture, folderOf } from './fixtures.ts';

export const CLI = fileURLToPath(new URL('../../bin/blindfetch.js', import.meta.url));

export interface Server {
  url: string;
  stop(): Promise<void>;
}

export interface ServerOptions {
  /** Without one, the server is read-only. */
  token?: string;
  flags?: string[];
  /** A folder to serve as it is, instead of fixtures. */
  data?: string;
  env?: Record<string, string>;
}

/** Runs `blindfetch serve` on a free port, over copies of `fixtures` that are its own. */
export async function startServer(
  fixtures: Fixture[],
  { token, flags = [], data, env: settings }: ServerOptions = {},
): Promise<Server> {
  const folder = data ?? (await folderOf(fixtures));
  const args = [CLI, 'serve', '--data', folder, '--port', '0', ...flags];
  const env = { ...process.env, ...settings, BLINDFETCH_ADMIN_TOKEN: token };
  const child = spawn(process.execPath, args, { env });
  const closed = once(child, 'close');
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const stop = async (): Promise<void> => {
    child.kill();
    await closed;
  };
  for await (const line of createInterface(child.stdout)) {
    const url = /^listening on (\S+)/.exec(line)?.[1];
    if (url) return { url, stop };
  }
  await closed;
  throw new Error(`The server did not start:\n${log}`);
}
