import type { DatasetSummary } from '../../client/browser.ts';
import { formatCount } from '../format.ts';
import { viewOf } from '../kinds/index.ts';

export function AboutData({ dataset }: { dataset: DatasetSummary }) {
  const { name, date, licence, description } = dataset.source;
  const facts = [
    ['Size', formatCount(dataset.records, viewOf(dataset).keyNoun)],
    ['Source', name],
    ['Date', date ?? `Not stated; imported on ${dataset.importedAt.slice(0, 10)}`],
    ['Licence', licence ?? 'Not stated'],
  ];
  return (
    <aside className="about" aria-label="About this data">
      <h2>About this data</h2>
      {description && <p>{description}</p>}
      <dl>
        {facts.map(([term, fact]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{fact}</dd>
          </div>
        ))}
      </dl>
    </aside>
  );
}
