import { Command, Option } from 'commander';
import { BlindfetchError } from '../../protocol/errors.ts';
import { DEFAULT_MAX_WAITING } from '../engine/engine.ts';
import { HTTP_LIMITS } from '../http/limits.ts';
import type { TlsFiles } from '../http/tls.ts';
import type { Log } from '../log.ts';
import type { RunningServer } from '../serve.ts';
import { type CallFlags, callOptions, callsOf } from './call-options.ts';
import {
  adminToken,
  dataOption,
  jsonOption,
  readTokens,
  threadsOption,
  wholeNumber,
} from './options.ts';
import { note, print } from './output.ts';

interface Flags extends CallFlags {
  data: string;
  port: number;
  host: string;
  threads?: number;
  keyCache: number;
  queue: number;
  rateLimit: number;
  proxies: number;
  grace: number;
  cors?: string[];
  tlsCert?: string;
  tlsKey?: string;
  web: boolean;
  logFormat?: 'text' | 'json';
  logRequests?: boolean;
  watch?: boolean;
  json?: boolean;
}

function tlsOf({ tlsCert: cert, tlsKey: key }: Flags): TlsFiles | undefined {
  if (cert !== undefined && key !== undefined) return { cert, key };
  if (cert === key) return undefined;
  throw new BlindfetchError('INVALID_ARGUMENT', 'Give --tls-cert and --tls-key together.');
}

async function logOf({ logFormat, json }: Flags): Promise<Log> {
  const format = logFormat ?? (process.stderr.isTTY && !json ? 'text' : 'json');
  return format === 'text' ? note : (await import('../log.ts')).jsonLog();
}

/** A second signal ends the process at once, as signals do by default. */
function stopOnSignals(server: RunningServer, log: Log): void {
  const stop = (signal: string): void => {
    process.off('SIGINT', stop).off('SIGTERM', stop);
    log(`stopping on ${signal}`);
    void server.close().then(() => process.exit());
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
}

async function run(flags: Flags): Promise<void> {
  const { serve } = await import('../serve.ts');
  const log = await logOf(flags);
  const tokens = { adminToken: adminToken(), readTokens: readTokens() };
  const server = await serve({
    ...flags,
    ...tokens,
    keyCacheBytes: flags.keyCache * 2 ** 20,
    graceMs: flags.grace * 1000,
    tls: tlsOf(flags),
    calls: callsOf(flags),
    log,
  });
  const { url, catalog } = server;
  const { isa, threads } = server.engine;
  const datasets = catalog.list().map((dataset) => dataset.manifest.name);
  if (datasets.length === 0) log(`${flags.data} holds no datasets yet; \`import\` adds one.`);
  log(`${isa} kernels, ${threads} thread${threads === 1 ? '' : 's'}`, { isa, threads });
  if (tokens.readTokens) log('reads need a token');
  log(tokens.adminToken ? 'writes need the token' : 'read-only: BLINDFETCH_ADMIN_TOKEN is not set');
  stopOnSignals(server, log);
  if (server.reloadTls) process.on('SIGHUP', server.reloadTls);
  if (flags.watch) (await import('../watch/index.ts')).watchSources(flags.data, log);
  const message = `listening on ${url}`;
  if (flags.json) log(message, { url });
  print(flags.json ? JSON.stringify({ url, datasets }) : message);
}

const count = wholeNumber(0, 2 ** 20);

export const serveCommand = new Command('serve')
  .description('serve the datasets, the API and the web app')
  .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65535), 8080)
  .option('--host <host>', 'the address to listen on', '127.0.0.1')
  .option('--tls-cert <file>', 'serve HTTPS with this certificate chain; SIGHUP reads it again')
  .option('--tls-key <file>', "the certificate's private key")
  .option('--proxies <count>', 'reverse proxies in front, whose X-Forwarded-For counts', count, 0)
  .option('--cors <origin...>', 'let pages of these origins, or of any for *, call the API')
  .option('--no-web', 'leave the web app out')
  .addOption(threadsOption('threads for answers (default: one per core)'))
  .option('--key-cache <MiB>', "memory for clients' keys", wholeNumber(1, 2 ** 20), 512)
  .option('--queue <count>', 'requests that may wait', wholeNumber(1, 2 ** 20), DEFAULT_MAX_WAITING)
  .option(
    '--rate-limit <count>',
    'requests a second from one address; 0 lifts the limit',
    count,
    HTTP_LIMITS.requestsPerSecond,
  )
  .option(
    '--grace <seconds>',
    'time for running requests at shutdown',
    count,
    HTTP_LIMITS.graceMs / 1000,
  )
  .addOption(
    new Option('--log-format <format>', 'default: text on a terminal, and otherwise json').choices([
      'text',
      'json',
    ]),
  )
  .option('--log-requests', "log each request's route, status and time")
  .option('--watch', 'import a dataset again when its source files change')
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(run);

for (const option of callOptions()) serveCommand.addOption(option);
