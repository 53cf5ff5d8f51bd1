import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const BUILT = 'dist/server/cli/main.js';

const changedAt = (path: string): number =>
  statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The build starts in a third of the time that tsx takes, and serves unless a source is newer. */
function isBuilt(): boolean {
  const sources = ['server', 'client', 'protocol'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((file) => /(?<!\.test)\.ts$/.test(file) && !/(^|\/)test\//.test(file))
      .map((file) => join(folder, file)),
  );
  const isCurrent = (source: string, built: string) => changedAt(source) <= changedAt(built);
  return (
    sources.every((source) => isCurrent(source, BUILT)) &&
    isCurrent('client/core.wasm', 'dist/client/core.wasm')
  );
}

export const CLI = [
  process.execPath,
  ...(isBuilt() ? [BUILT] : ['--import', 'tsx', 'server/cli/main.ts']),
];

interface Setting {
  env?: Record<string, string>;
  /** Shell commands that run first, in the same process. */
  prelude?: string;
  stdin?: string;
  /** For `serve`. */
  flags?: string[];
}

function start(args: string[], { env, prelude = ':' }: Setting): ChildProcessWithoutNullStreams {
  const child = spawn('sh', ['-c', `${prelude}; exec "$@"`, 'sh', ...CLI, ...args], {
    cwd: ROOT,
    env: { ...process.env, BLINDFETCH_ADMIN_TOKEN: '', ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

export async function cli(args: string[], setting: Setting = {}) {
  const child = start(args, setting);
  child.stdin.end(setting.stdin);
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code: child.exitCode, stdout, stderr };
}

export function jsonLines(output: string): unknown[] {
  return output.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** `serve`, in a process of its own. */
export async function serveInChild(data: string, setting: Setting = {}) {
  const child = start(['serve', '--data', data, '--port', '0', ...(setting.flags ?? [])], setting);
  const closed = once(child, 'close');
  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        const ready = /^listening on (\S+)\n/m.exec((output += chunk));
        if (ready) resolve(ready[1]!);
      });
    }
    void closed.then(() => reject(new Error(output)));
  });
  async function stop(signal: NodeJS.Signals): Promise<number | null> {
    child.kill(signal);
    await closed;
    return child.exitCode;
  }
  return { url, stop, output: () => output };
}
