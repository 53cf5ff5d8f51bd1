/** A large file in Chromium, through the SDK's worker: does decoding keep up with the server? */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { chromium, type Page } from '@playwright/test';
import express, { type Express } from 'express';
import { build } from 'vite';
import type { LookupCost } from '../client/types.ts';
import { importDataset } from '../server/import/pipeline.ts';
import { serve } from '../server/serve.ts';
import { atLeast, figure, heading } from './report.ts';

/** The fewer the files, the quicker the server, and the harder it is to keep up with. */
const CATALOGUES = [
  { files: 4, mebibytes: 32 },
  { files: 32, mebibytes: 8 },
];

type Sdk = typeof import('../client/browser.ts');

/** Serves the SDK beside the API. Under /held, each answer is sent only once it is whole. */
function frontOf(sdkFolder: string, server: string): Express {
  const app = express().use(express.static(sdkFolder));
  app.get('/', (_request, response) => void response.send('<!doctype html><title>Bench</title>'));
  return app.use('/:mode', async (request, response) => {
    const { method, headers, url, params } = request;
    const outgoing = request.pipe(forward(server + url, { method, headers }));
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.headers);
    if (params.mode === 'held') response.end(await buffer(answer));
    else answer.pipe(response);
  });
}

/** The rate is from the first chunk to the last. The file is checked against its hash. */
function streamIn(page: Page, mode: 'held' | 'live') {
  return page.evaluate(async (path) => {
    const sdk = (await import(`${location.origin}/sdk.js`)) as Sdk;
    const dataset = await sdk.connect(path, 'bench');
    const file = (await dataset.files())[0]?.files[0];
    const costs: LookupCost[] = [];
    const reader = dataset.stream(file?.name ?? '', { onCost: costs.push.bind(costs) }).getReader();
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    const times: number[] = [];
    for (let read; !(read = await reader.read()).done; times.push(performance.now())) {
      chunks.push(read.value);
    }
    await dataset.close();
    const bytes = await new Blob(chunks).arrayBuffer();
    const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
    const sha256 = [...digest].map((byte) => byte.toString(16).padStart(2, '0')).join('');
    const [cost] = costs;
    if (!cost || sha256 !== file?.sha256) throw new Error('The file came back wrong.');
    const laterBytes = bytes.byteLength - (chunks[0]?.length ?? 0);
    return { cost, bytesPerMs: laterBytes / ((times.at(-1) ?? NaN) - (times[0] ?? NaN)) };
  }, `/${mode}/`);
}

async function measure(page: Page, folder: string, files: number, size: number): Promise<void> {
  const [input, data] = [join(folder, `input-${files}`), join(folder, `data-${files}`)];
  mkdirSync(input);
  // The server's work does not depend on what the others hold.
  for (let i = 0; i < files; i++) writeFileSync(join(input, `${i}`), randomBytes(i ? 1 : size));
  const request = { files: [input], data, name: 'bench', kind: 'files', scheme: 'auto' } as const;
  const { manifest } = await importDataset(request);
  const server = await serve({
    data,
    port: 0,
    host: '127.0.0.1',
    threads: 1,
    log: () => undefined,
  });
  const front = frontOf(join(folder, 'sdk'), server.url).listen(0, '127.0.0.1');
  try {
    await once(front, 'listening');
    await page.goto(`http://127.0.0.1:${(front.address() as AddressInfo).port}/`);
    const live = await streamIn(page, 'live');
    const held = await streamIn(page, 'held');
    const serverBytesPerMs = size / held.cost.serverMs;
    heading(`Streaming one of ${files} files of ${size >> 20} MiB, with ${manifest.scheme}`);
    figure('Rate', size / held.cost.receivedBytes, '');
    figure('Server alone, one thread', serverBytesPerMs / 1000, ' MB/s');
    figure('Chromium alone', held.bytesPerMs / 1000, ' MB/s');
    figure('Both at once', live.bytesPerMs / 1000, ' MB/s');
    figure('Chromium over the server', held.bytesPerMs / serverBytesPerMs, '×', atLeast(1, '×'));
  } finally {
    front.close().closeAllConnections();
    await server.close();
  }
}

export async function streaming(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'blindfetch-bench-'));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  try {
    await build({
      configFile: false,
      publicDir: false,
      logLevel: 'error',
      worker: { format: 'es' },
      build: {
        outDir: join(folder, 'sdk'),
        rolldownOptions: {
          input: 'client/browser.ts',
          preserveEntrySignatures: 'strict',
          output: { entryFileNames: 'sdk.js' },
        },
      },
    });
    const page = await browser.newPage();
    for (const { files, mebibytes } of CATALOGUES)
      await measure(page, folder, files, mebibytes << 20);
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}
