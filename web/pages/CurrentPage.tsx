import { FailureNotice } from '../components/FailureNotice.tsx';
import { Waiting } from '../components/Waiting.tsx';
import { explain } from '../failures.ts';
import type { Catalog } from '../hooks/useCatalog.ts';
import type { Route } from '../routes.ts';
import { familiesOf } from '../schemes.ts';
import { HomePage } from './HomePage.tsx';
import { KindPage } from './KindPage.tsx';
import { MissingPage } from './MissingPage.tsx';
import { OperatorPage } from './OperatorPage.tsx';

export function CurrentPage({ route, catalog }: { route: Route; catalog: Catalog }) {
  if (catalog.state === 'loading') return <Waiting />;
  if (catalog.state === 'failed') {
    return <FailureNotice failure={explain(catalog.error)} onRetry={catalog.retry} />;
  }
  switch (route.page) {
    case 'home':
      return <HomePage datasets={catalog.datasets} />;
    case 'operator':
      return <OperatorPage datasets={catalog.datasets} />;
    case 'dataset': {
      const dataset = catalog.datasets.find(({ name }) => name === route.dataset);
      const family = familiesOf(catalog.datasets).find((members) =>
        members.some((each) => each === dataset),
      );
      if (!dataset || !family) return <MissingPage name={route.dataset} />;
      return <KindPage key={family[0].name} family={family} dataset={dataset} route={route} />;
    }
  }
}
