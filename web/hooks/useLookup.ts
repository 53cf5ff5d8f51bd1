import { useEffect, useState } from 'react';
import type { LookupCost, LookupResult, Progress, Setup } from '../../client/browser.ts';
import { connectionTo } from '../server.ts';
import { recordMeasurements } from './useMeasurements.ts';

export interface Question {
  dataset: string;
  key?: string;
}

export type Lookup =
  | { state: 'idle' }
  | { state: 'asking'; dataset: string; setup: Setup; proceed: () => void }
  | { state: 'waiting'; progress?: Progress; setup?: Setup }
  | { state: 'answered'; key: string; result: LookupResult; cost: LookupCost | undefined }
  | { state: 'failed'; error: unknown };

/** A set-up of this size waits for the visitor, who may pay for traffic or have followed a link. */
const LARGE_SETUP_BYTES = 20 * 2 ** 20;

/** The datasets whose large set-up the visitor has accepted in this tab. */
const accepted = new Set<string>();

/** Connects even without a key, so that an unfit browser is named before anything is typed. */
async function run(
  { dataset, key }: Question,
  signal: AbortSignal,
  report: (lookup: Lookup) => void,
): Promise<void> {
  const connection = await connectionTo(dataset);
  const { setup } = connection;
  recordMeasurements(dataset, { setup });
  if (key === undefined) return;
  const large = setup.keyBytes + setup.hintBytes >= LARGE_SETUP_BYTES;
  if (large && !setup.stored && !accepted.has(dataset)) {
    await new Promise<void>((proceed) => {
      report({ state: 'asking', dataset, setup, proceed });
    });
    accepted.add(dataset);
    report({ state: 'waiting' });
  }
  let cost: LookupCost | undefined;
  const result = await connection.get(key, {
    signal,
    onProgress: (progress) => {
      report({ state: 'waiting', progress, setup });
    },
    onCost: (latest) => {
      cost = latest;
      const setUp = latest.keyBytes + latest.hintBytes > 0;
      recordMeasurements(dataset, { latest, ...(setUp && { settingUp: latest }) });
    },
  });
  report({ state: 'answered', key, result, cost });
}

/**
 * Makes one lookup for each new `question` object with a key. No result is kept for a later one: a
 * lookup that is left out would tell the server that a key has come up again.
 */
export function useLookup(question: Question): Lookup {
  const [latest, setLatest] = useState<{ question: Question; lookup: Lookup }>();

  useEffect(() => {
    const controller = new AbortController();
    const report = (lookup: Lookup): void => {
      if (!controller.signal.aborted) setLatest({ question, lookup });
    };
    run(question, controller.signal, report).catch((error: unknown) => {
      report({ state: 'failed', error });
    });
    return () => {
      controller.abort();
    };
  }, [question]);

  if (latest?.question === question) return latest.lookup;
  return { state: question.key === undefined ? 'idle' : 'waiting' };
}
