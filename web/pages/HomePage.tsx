import type { DatasetSummary } from '../../client/browser.ts';
import { DatasetCard } from '../components/DatasetCard.tsx';
import { NoDatasets } from '../components/NoDatasets.tsx';
import { PageHeading } from '../components/PageHeading.tsx';
import { inDisplayOrder } from '../kinds/index.ts';

export function HomePage({ datasets }: { datasets: DatasetSummary[] }) {
  return (
    <div className="home">
      <PageHeading>
        Look something up on a server <em>that never learns what.</em>
      </PageHeading>
      {datasets.length === 0 ? (
        <NoDatasets />
      ) : (
        <ul className="cards" aria-label="Datasets">
          {inDisplayOrder(datasets).map(([dataset]) => (
            <DatasetCard key={dataset.name} dataset={dataset} />
          ))}
        </ul>
      )}
    </div>
  );
}
