import { useEffect, useState } from 'react';
import type { LookupCost, LookupResult, Progress } from '../../client/browser.ts';
import type { DatasetRoute } from '../routes.ts';
import { connectionTo } from '../server.ts';

export type Lookup =
  | { state: 'idle' }
  | { state: 'waiting'; progress?: Progress }
  | { state: 'answered'; key: string; result: LookupResult; cost: LookupCost | undefined }
  | { state: 'failed'; error: unknown };

/** Connects even without a key, so that an unfit browser is named before anything is typed. */
async function run(
  { dataset, key }: DatasetRoute,
  signal: AbortSignal,
  report: (lookup: Lookup) => void,
): Promise<void> {
  const connection = await connectionTo(dataset);
  if (key === undefined) return;
  let cost: LookupCost | undefined;
  const result = await connection.get(key, {
    signal,
    onProgress: (progress) => {
      report({ state: 'waiting', progress });
    },
    onCost: (measured) => {
      cost = measured;
    },
  });
  report({ state: 'answered', key, result, cost });
}

/**
 * Makes one lookup for each visit to a route with a key. No result is kept for a later visit: a
 * lookup that is left out would tell the server that a key has come up again.
 */
export function useLookup(route: DatasetRoute): Lookup {
  const [latest, setLatest] = useState<{ route: DatasetRoute; lookup: Lookup }>();

  useEffect(() => {
    const controller = new AbortController();
    const report = (lookup: Lookup): void => {
      if (!controller.signal.aborted) setLatest({ route, lookup });
    };
    run(route, controller.signal, report).catch((error: unknown) => {
      report({ state: 'failed', error });
    });
    return () => {
      controller.abort();
    };
  }, [route]);

  if (latest?.route === route) return latest.lookup;
  return { state: route.key === undefined ? 'idle' : 'waiting' };
}
