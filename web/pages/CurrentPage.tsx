import { FailureNotice } from '../components/FailureNotice.tsx';
import { Waiting } from '../components/Waiting.tsx';
import type { Catalog } from '../hooks/useCatalog.ts';
import type { Route } from '../routes.ts';
import { DatasetPage } from './DatasetPage.tsx';
import { HomePage } from './HomePage.tsx';
import { MissingPage } from './MissingPage.tsx';

export function CurrentPage({ route, catalog }: { route: Route; catalog: Catalog }) {
  if (catalog.state === 'loading') return <Waiting />;
  if (catalog.state === 'failed') {
    return <FailureNotice error={catalog.error} onRetry={catalog.retry} />;
  }
  switch (route.page) {
    case 'home':
      return <HomePage datasets={catalog.datasets} />;
    case 'dataset': {
      const dataset = catalog.datasets.find(({ name }) => name === route.dataset);
      if (!dataset) return <MissingPage name={route.dataset} />;
      return <DatasetPage key={dataset.name} dataset={dataset} route={route} />;
    }
  }
}
