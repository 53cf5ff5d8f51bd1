import type { DatasetSummary } from '../../client/browser.ts';
import { capitalised, formatCount } from '../format.ts';
import { viewOf } from '../kinds/index.ts';

export function AboutData({ dataset }: { dataset: DatasetSummary }) {
  const { name, date, licence, description } = dataset.source;
  const facts = [
    ['Size', formatCount(dataset.records, viewOf(dataset).keyNoun)],
    ['Source', name],
    ['Date', capitalised(date ?? `not stated; imported on ${dataset.importedAt.slice(0, 10)}`)],
    ['Licence', capitalised(licence ?? 'not stated')],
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
