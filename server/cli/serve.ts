import { Command } from 'commander';
import { adminToken, dataOption, jsonOption, threadsOption, wholeNumber } from './options.ts';
import { note, print } from './output.ts';

interface Flags {
  data: string;
  port: number;
  host: string;
  threads?: number;
  keyCache: number;
  cors?: string[];
  json?: boolean;
}

async function run(flags: Flags): Promise<void> {
  const { serve } = await import('../serve.ts');
  const token = adminToken();
  const keyCacheBytes = flags.keyCache * 2 ** 20;
  const server = await serve({ ...flags, keyCacheBytes, adminToken: token, log: note });
  const { url, engine, catalog } = server;
  const datasets = catalog.list().map((dataset) => dataset.manifest.name);
  if (datasets.length === 0) note(`${flags.data} holds no datasets yet; \`import\` adds one.`);
  note(`${engine.isa} kernels, ${engine.threads} thread${engine.threads === 1 ? '' : 's'}`);
  note(token ? 'writes need the token' : 'read-only: BLINDFETCH_ADMIN_TOKEN is not set');
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => void server.close().then(() => process.exit()));
  }
  const message = `listening on ${url}`;
  if (flags.json) note(message);
  print(flags.json ? JSON.stringify({ url, datasets }) : message);
}

export const serveCommand = new Command('serve')
  .description('serve the datasets, the API and the web app')
  .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65535), 8080)
  .option('--host <host>', 'the address to listen on', '127.0.0.1')
  .addOption(threadsOption('threads for answers (default: one per core)'))
  .option('--key-cache <MiB>', "memory for clients' keys", wholeNumber(1, 2 ** 20), 512)
  .option('--cors <origin...>', 'let pages of these origins, or of any for *, call the API')
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(run);
