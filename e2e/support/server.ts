import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../bin/blindfetch.js', import.meta.url));

export interface Server {
  url: string;
  stop(): Promise<void>;
}

interface ServerOptions {
  /** Serves copies of these fixtures alone, so that writes reach no other test. */
  datasets?: string[];
  /** Without one, the server is read-only. */
  token?: string;
  flags?: string[];
}

/** The copy lies beside the fixtures, and is removed with them. */
async function folderOf(datasets: string[] | undefined): Promise<string> {
  const data = process.env.E2E_DATA;
  if (!data) throw new Error('The datasets have not been imported.');
  if (!datasets) return data;
  const copy = await mkdtemp(`${data}-`);
  for (const name of datasets) await cp(join(data, name), join(copy, name), { recursive: true });
  return copy;
}

/** Runs `blindfetch serve` over the imported fixtures, on a free port. */
export async function startServer({
  datasets,
  token,
  flags = [],
}: ServerOptions = {}): Promise<Server> {
  const args = [CLI, 'serve', '--data', await folderOf(datasets), '--port', '0', ...flags];
  const env = { ...process.env, BLINDFETCH_ADMIN_TOKEN: token };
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
