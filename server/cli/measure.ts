/** Measures a scheme on random rows, through the addon and the WASM client. */
import { randomInt } from 'node:crypto';
import { Core } from '../../client/core.ts';
import { loadModule } from '../../client/load-node.ts';
import { equalBytes } from '../../protocol/bytes.ts';
import { mix } from '../../protocol/layout.ts';
import { nativeAsync } from '../engine/addon.ts';
import { Engine } from '../engine/engine.ts';
import { PreparedTable } from '../engine/prepared-table.ts';
import { chooseTable, resolveScheme } from '../engine/schemes.ts';

export interface BenchRequest {
  scheme: string;
  rows: number;
  size: number;
  threads: number;
  batch: number;
  runs: number;
}

export interface Measurement {
  scheme: string;
  rows: number;
  size: number;
  isa: string;
  threads: number;
  batch: number;
  correct: boolean;
  serverMs: number;
  readMs: number;
  prepareMs: number;
  keygenMs: number;
  queryMs: number;
  decodeMs: number;
  keyBytes: number;
  hintBytes: number;
  queryBytes: number;
  responseBytes: number;
  /** The growth in resident memory over preparing the table and answering from it. */
  memoryBytes: number;
  securityBits: number;
  log2Failure: number;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

async function timed<T>(times: number[], work: () => T | Promise<T>): Promise<T> {
  const start = performance.now();
  const result = await work();
  times.push(performance.now() - start);
  return result;
}

/** Rows that can be made again from their numbers, so that the data need not be kept. */
function fillRows(seed: number, size: number, firstRow: number, rows: Uint8Array): void {
  for (let at = 0, row = firstRow; at < rows.length; row++) {
    const base = mix(mix(row) + seed + Math.floor(row / 2 ** 32));
    for (let byte = 0, word = 0; byte < size; byte++, word >>>= 8) {
      if (byte % 4 === 0) word = mix(base + byte);
      rows[at++] = word;
    }
  }
}

export async function measure(request: BenchRequest): Promise<Measurement> {
  const { rows, size, threads, batch, runs } = request;
  const spec = chooseTable(resolveScheme(request.scheme), rows, size);
  const engine = new Engine(threads);
  const core = await Core.open(await loadModule(), spec);
  const seed = randomInt(2 ** 32);
  const [keygen, asking, decoding, preparing, answering] = [[], [], [], [], []];

  let upload = core.makeKeys();
  for (let run = 0; run < runs; run++) upload = await timed(keygen, () => core.makeKeys());
  // The first and last rows, then random ones. The first batch warms the server up.
  const wanted = (index: number): number => [0, rows - 1][index] ?? randomInt(rows);
  const before = process.memoryUsage.rss();
  const table = await timed(preparing, () =>
    PreparedTable.prepare(spec, engine, (first, out) => {
      fillRows(seed, size, first, out);
    }),
  );
  const keys = upload.length > 0 ? await table.loadKeys(upload) : undefined;

  let correct = true;
  let memoryBytes = 0;
  const expected = new Uint8Array(size);
  for (let run = 0; run <= runs; run++) {
    const queries = [];
    for (let i = 0; i < batch; i++) {
      const row = wanted(run * batch + i);
      queries.push({ row, ...(await timed(asking, () => core.query(BigInt(row)))) });
    }
    const requests = queries.map(({ message }) => ({ keys, query: message }));
    const replies = await timed(run === 0 ? [] : answering, () => table.answer(requests));
    if (run === 0) memoryBytes = process.memoryUsage.rss() - before;
    for (const [i, { row, state }] of queries.entries()) {
      fillRows(seed, size, row, expected);
      const got = await timed(decoding, () => core.decode(state, replies[i] ?? new Uint8Array()));
      correct &&= equalBytes(got, expected);
    }
  }
  table.release();

  const { keyBytes, hintBytes, queryBytes, responseBytes, securityBits, log2Failure } = table.costs;
  return {
    scheme: spec.scheme,
    rows,
    size,
    isa: engine.isa,
    threads,
    batch,
    correct,
    serverMs: median(answering) / batch,
    readMs: await nativeAsync((addon) => addon.readMs(rows * size)),
    prepareMs: median(preparing),
    keygenMs: median(keygen),
    queryMs: median(asking),
    decodeMs: median(decoding),
    keyBytes,
    hintBytes,
    queryBytes,
    responseBytes,
    memoryBytes,
    securityBits,
    log2Failure,
  };
}
