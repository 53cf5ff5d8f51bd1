import type { DatasetSummary } from '../../client/browser.ts';
import { hasCode } from '../../protocol/errors.ts';
import { AboutData } from '../components/AboutData.tsx';
import { Examples } from '../components/Examples.tsx';
import { Outcome } from '../components/Outcome.tsx';
import { PageHeading } from '../components/PageHeading.tsx';
import { SearchForm } from '../components/SearchForm.tsx';
import { navigate } from '../hooks/useRoute.ts';
import { useSearch } from '../hooks/useSearch.ts';
import { titleOf, viewOf } from '../kinds/index.ts';
import type { DatasetRoute } from '../routes.ts';

export function DatasetPage({ dataset, route }: { dataset: DatasetSummary; route: DatasetRoute }) {
  const { draft, setDraft, submit, lookup } = useSearch(route, dataset.kind);
  const view = viewOf(dataset);
  const title = titleOf(dataset);
  return (
    <div className="dataset">
      <div>
        <PageHeading tab={title}>{title}</PageHeading>
        <p className="lead">{view.invitation}</p>
        <SearchForm
          label={view.keyLabel}
          value={draft}
          invalid={lookup.state === 'failed' && hasCode(lookup.error, 'INVALID_KEY')}
          onChange={setDraft}
          onSubmit={submit}
        />
        <Examples keys={dataset.examples} onPick={submit} />
        <Outcome
          lookup={lookup}
          view={view}
          onRetry={() => {
            navigate(route);
          }}
        />
      </div>
      <AboutData dataset={dataset} />
    </div>
  );
}
