/** The demo as a cluster: NATS, two workers and a coordinator. Arguments go to `blindfetch serve`. */
import { constants, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../protocol/errors.ts';
import { Program, startNats } from './processes.ts';

/** Made afresh each time, so that the cluster's writes leave `npm start`'s data alone. */
const FOLDER = join('.cache', 'cluster');
const CLI = [process.execPath, join('bin', 'blindfetch.js')];

const programs: Program[] = [];

function start(name: string, args: string[]): Program {
  const program = new Program([...CLI, ...args, '--log-format', 'text']);
  program.child.stdout?.pipe(process.stdout);
  program.child.stderr?.on('data', (text: string) => {
    process.stderr.write(text.replace(/^(?=.)/gm, `${name} | `));
  });
  console.error(`${name} is process ${program.child.pid ?? 0}`);
  programs.push(program);
  return program;
}

async function stop(code: number): Promise<void> {
  for (const program of programs.splice(0).reverse()) await program.stop();
  process.exit(code);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => void stop(0));

try {
  rmSync(FOLDER, { recursive: true, force: true });
  const data = join(FOLDER, 'data');
  // Cached tables are of no use to a coordinator.
  const filter = (path: string): boolean => !/\.sqlite-\w+_/.test(path);
  cpSync('data', data, { recursive: true, filter, mode: constants.COPYFILE_FICLONE });
  const port = Number(process.env.NATS_PORT ?? 0);
  const [nats] = await startNats(join(FOLDER, 'nats'), { port });
  if (!nats) throw new Error('NATS did not start.');
  programs.push(nats.program);
  console.error(`Add a worker with: npx blindfetch worker --nats ${nats.url}`);
  const work = ['worker', '--nats', nats.url, '--threads', '1', '--grace', '0'];
  await Promise.all([1, 2].map((n) => start(`worker ${n}`, work).says(/working as/)));
  const serve = ['serve', '--nats', nats.url, '--data', data, ...process.argv.slice(2)];
  const coordinator = start('coordinator', serve);
  await coordinator.ended;
  if (programs.length > 0) await stop(coordinator.child.exitCode ?? 2);
} catch (error) {
  console.error(messageOf(error));
  await stop(2);
}
