import { useEffect, useState } from 'react';
import type { DatasetSummary } from '../../client/browser.ts';
import { fetchDatasets } from '../server.ts';

type Step =
  | { state: 'loading' }
  | { state: 'cancelled' }
  | { state: 'ready'; datasets: DatasetSummary[] }
  | { state: 'failed'; error: unknown };

export type Catalog = Step & { cancel: () => void; retry: () => void };

/** The server's datasets, fetched once. */
export function useCatalog(): Catalog {
  const [step, setStep] = useState<Step>({ state: 'loading' });
  const loading = step.state === 'loading';

  useEffect(() => {
    if (!loading) return;
    const controller = new AbortController();
    fetchDatasets(controller.signal).then(
      (datasets) => {
        setStep({ state: 'ready', datasets });
      },
      (error: unknown) => {
        if (!controller.signal.aborted) setStep({ state: 'failed', error });
      },
    );
    return () => {
      controller.abort();
    };
  }, [loading]);

  return {
    ...step,
    cancel() {
      setStep({ state: 'cancelled' });
    },
    retry() {
      setStep({ state: 'loading' });
    },
  };
}
