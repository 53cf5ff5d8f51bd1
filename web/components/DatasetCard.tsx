import type { DatasetSummary } from '../../client/browser.ts';
import { formatCount } from '../format.ts';
import { titleOf, viewOf } from '../kinds/index.ts';
import { fragmentOf } from '../routes.ts';
import { KindIcon } from './KindIcon.tsx';

export function DatasetCard({ dataset }: { dataset: DatasetSummary }) {
  return (
    <li className="card">
      <KindIcon kind={dataset.kind} />
      <h3>
        <a href={fragmentOf({ page: 'dataset', dataset: dataset.name })}>{titleOf(dataset)}</a>
      </h3>
      <p>{viewOf(dataset).invitation}</p>
      <p className="card-size">{formatCount(dataset.records, viewOf(dataset).keyNoun)}</p>
    </li>
  );
}
