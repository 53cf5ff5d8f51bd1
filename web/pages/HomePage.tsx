import type { DatasetSummary } from '../../client/browser.ts';
import { DatasetCard } from '../components/DatasetCard.tsx';
import { FirstLookup } from '../components/FirstLookup.tsx';
import { NoDatasets } from '../components/NoDatasets.tsx';
import { PageHeading } from '../components/PageHeading.tsx';
import { ServerSaw } from '../components/ServerSaw.tsx';
import { inDisplayOrder } from '../kinds/index.ts';

export function HomePage({ datasets }: { datasets: DatasetSummary[] }) {
  const pages = inDisplayOrder(datasets).map(([base]) => base);
  const featured = pages.find(({ examples }) => examples.length > 0) ?? pages[0];
  return (
    <div className="home">
      <div className="dataset">
        <div>
          <PageHeading>
            Look something up on a server <em>that never learns what.</em>
          </PageHeading>
          <p className="lead">
            Your browser encrypts the question, and the server works out the answer without being
            able to read either one.
          </p>
          {featured ? <FirstLookup dataset={featured} /> : <NoDatasets />}
        </div>
        {featured && <ServerSaw dataset={featured.name} />}
      </div>
      {featured && (
        <>
          <h2 className="shelf">On this server</h2>
          <ul className="cards" aria-label="Datasets">
            {pages.map((dataset) => (
              <DatasetCard key={dataset.name} dataset={dataset} />
            ))}
          </ul>
        </>
      )}
    </div>
  );
}
