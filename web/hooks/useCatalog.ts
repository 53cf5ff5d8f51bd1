import { useEffect, useState } from 'react';
import type { DatasetSummary } from '../../client/browser.ts';
import { fetchDatasets } from '../server.ts';

export type Catalog =
  | { state: 'loading' }
  | { state: 'ready'; datasets: DatasetSummary[] }
  | { state: 'failed'; error: unknown; retry: () => void };

/** The server's datasets, fetched once. */
export function useCatalog(): Catalog {
  const [catalog, setCatalog] = useState<Catalog>({ state: 'loading' });
  const loading = catalog.state === 'loading';

  useEffect(() => {
    if (!loading) return;
    const controller = new AbortController();
    const retry = (): void => {
      setCatalog({ state: 'loading' });
    };
    fetchDatasets(controller.signal).then(
      (datasets) => {
        setCatalog({ state: 'ready', datasets });
      },
      (error: unknown) => {
        if (!controller.signal.aborted) setCatalog({ state: 'failed', error, retry });
      },
    );
    return () => {
      controller.abort();
    };
  }, [loading]);

  return catalog;
}
