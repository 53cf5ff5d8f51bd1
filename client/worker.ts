/** The browser's worker: one connection, with all of its cryptography and its requests. */
import { expose } from 'comlink';
import { BlindfetchError, messageOf } from '../protocol/errors.ts';
import { exchange, httpTransport } from './http.ts';
import { Session } from './session.ts';
import type { GetOptions } from './types.ts';
import { uploadWithProgress } from './upload-browser.ts';
import type { Notice, Outcome, WorkerApi } from './worker-calls.ts';

let session: Session | undefined;
const running = new Map<number, AbortController>();

async function loadModule(): Promise<WebAssembly.Module> {
  const url = new URL('./core.wasm', import.meta.url);
  const bytes = await exchange(url, fetch(url), { limit: Infinity });
  try {
    return await WebAssembly.compile(bytes ?? new Uint8Array());
  } catch (error) {
    throw new BlindfetchError(
      'UNSUPPORTED',
      'This browser cannot run the cryptography, which needs WebAssembly with SIMD. Update it, ' +
        `or check that the page's security policy allows WebAssembly. (${messageOf(error)})`,
    );
  }
}

async function outcomeOf<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    const code = error instanceof BlindfetchError ? error.code : 'INTERNAL';
    return { code, message: messageOf(error) };
  }
}

function run<T>(
  call: number,
  work: (session: Session, options: GetOptions) => Promise<T>,
): Promise<Outcome<T>> {
  const controller = new AbortController();
  running.set(call, controller);
  return outcomeOf(() => {
    if (!session) throw new BlindfetchError('CLOSED', 'The connection is not open.');
    return work(session, {
      signal: controller.signal,
      onProgress: (progress) => {
        postMessage({ call, progress } satisfies Notice);
      },
      onCost: (cost) => {
        postMessage({ call, cost } satisfies Notice);
      },
    });
  }).finally(() => running.delete(call));
}

const api: WorkerApi = {
  open: (url, dataset) =>
    outcomeOf(async () => {
      const transport = httpTransport(url, dataset, uploadWithProgress);
      session = await Session.open(loadModule(), transport);
      return session.info;
    }),
  prepare: (call) => run(call, (open, options) => open.prepare(options)),
  get: (call, key, quick) => run(call, (open, options) => open.get(key, { ...options, quick })),
  abort: (call) => running.get(call)?.abort(),
  close: async () => session?.close(),
};

expose(api);
