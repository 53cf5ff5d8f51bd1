import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../bin/blindfetch.js', import.meta.url));

export interface Server {
  url: string;
  stop(): Promise<void>;
}

/** Runs `blindfetch serve` over the imported fixtures, on a free port. */
export async function startServer(...flags: string[]): Promise<Server> {
  const data = process.env.E2E_DATA;
  if (!data) throw new Error('The datasets have not been imported.');
  const child = spawn(process.execPath, [CLI, 'serve', '--data', data, '--port', '0', ...flags]);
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
