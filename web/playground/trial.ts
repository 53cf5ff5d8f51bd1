/** One scheme's turn in the playground: the same key, several times, on a fresh connection. */
import type {
  BrowserDataset,
  LookupCost,
  LookupResult,
  Progress,
  SentQuery,
  Setup,
  WatchedOptions,
} from '../../client/browser.ts';
import { isLarge } from '../hooks/useAction.ts';
import { connectAfresh } from '../server.ts';
import type { Place } from '../timeline.ts';

/** After the first lookup. The one of median time is shown. */
const LATER_LOOKUPS = 3;

export interface Sample {
  ms: Record<Place, number>;
  bytes: { setup: number; sent: number; received: number };
}

export type Trial =
  | { state: 'queued' }
  | { state: 'running'; progress?: Progress }
  | { state: 'large'; setup: Setup }
  | { state: 'done'; first: Sample; later: Sample; result: LookupResult }
  | { state: 'failed'; error: unknown };

export const sum = (parts: Record<string, number>): number =>
  Object.values(parts).reduce((a, b) => a + b, 0);

function sampleOf(cost: LookupCost, queries: SentQuery[]): Sample {
  const waited = queries.reduce((total, query) => total + query.answeredAt - query.sentAt, 0);
  const server = Math.min(cost.serverMs, waited);
  const browser = Math.max(0, cost.totalMs - waited);
  return {
    ms: { setup: cost.setupMs, browser, network: waited - server, server },
    bytes: {
      setup: cost.keyBytes + cost.hintBytes,
      sent: cost.sentBytes,
      received: cost.receivedBytes,
    },
  };
}

/**
 * All the lookups are queued at once, and none waits for another's result. `onQuiet` is called when
 * the last reply is in, before any is read.
 */
async function measure(
  dataset: BrowserDataset,
  key: string,
  options: WatchedOptions,
  onQuiet: () => void,
): Promise<Trial> {
  const samples: Sample[] = [];
  let queries: SentQuery[] = [];
  const call: WatchedOptions = {
    ...options,
    onSent: (sent) => (queries = sent),
    onCost(cost) {
      if (samples.push(sampleOf(cost, queries)) > LATER_LOOKUPS) onQuiet();
    },
  };
  const lookups = Array.from({ length: 1 + LATER_LOOKUPS }, () => dataset.get(key, call));
  await Promise.allSettled(lookups);
  const [result] = await Promise.all(lookups);
  const [first, ...others] = samples;
  const later = others.sort((a, b) => sum(a.ms) - sum(b.ms))[LATER_LOOKUPS >> 1];
  if (!result || !first || !later) throw new Error('A lookup did not report its cost.');
  return { state: 'done', first, later, result };
}

export interface Terms {
  key: string;
  signal: AbortSignal;
  /** Whether the visitor has accepted a large set-up. */
  large: boolean;
}

/** Resolves once the trial's traffic has ended, so that the next starts whatever this one found. */
export function runTrial(
  name: string,
  { key, signal, large }: Terms,
  report: (trial: Trial) => void,
): Promise<void> {
  async function run(onQuiet: () => void): Promise<Trial> {
    const dataset = await connectAfresh(name, signal);
    try {
      if (isLarge(dataset.setup) && !large) return { state: 'large', setup: dataset.setup };
      const onProgress = (progress: Progress): void => {
        report({ state: 'running', progress });
      };
      return await measure(dataset, key, { signal, onProgress }, onQuiet);
    } finally {
      void dataset.close();
    }
  }

  report({ state: 'running' });
  return new Promise((onQuiet) => {
    void run(onQuiet)
      .catch((error: unknown): Trial => ({ state: 'failed', error }))
      .then(report)
      .finally(onQuiet);
  });
}
