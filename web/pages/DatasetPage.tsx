import type { DatasetSummary } from '../../client/browser.ts';
import { hasCode } from '../../protocol/errors.ts';
import { AboutData } from '../components/AboutData.tsx';
import { AboutScheme } from '../components/AboutScheme.tsx';
import { Comparison } from '../components/Comparison.tsx';
import { Examples } from '../components/Examples.tsx';
import { Outcome } from '../components/Outcome.tsx';
import { PageHeading } from '../components/PageHeading.tsx';
import { SchemePicker } from '../components/SchemePicker.tsx';
import { SearchForm } from '../components/SearchForm.tsx';
import { navigate } from '../hooks/useRoute.ts';
import { useSearch } from '../hooks/useSearch.ts';
import { titleOf, viewOf } from '../kinds/index.ts';
import type { DatasetRoute } from '../routes.ts';
import type { Family } from '../schemes.ts';

interface Props {
  family: Family;
  /** The member of the family that the route names. */
  dataset: DatasetSummary;
  route: DatasetRoute;
}

export function DatasetPage({ family, dataset, route }: Props) {
  const { draft, setDraft, submit, lookup } = useSearch(route, dataset.kind);
  const view = viewOf(dataset);
  const title = titleOf(family[0]);
  const compared = family.length > 1;
  return (
    <div className="dataset">
      <div>
        <PageHeading tab={title}>{title}</PageHeading>
        <p className="lead">{view.invitation}</p>
        {compared && (
          <SchemePicker
            family={family}
            chosen={dataset.name}
            onChoose={(name) => {
              navigate({ ...route, dataset: name });
            }}
          />
        )}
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
          compared={compared}
          onRetry={() => {
            navigate(route);
          }}
        />
        {compared && <Comparison family={family} />}
      </div>
      <div className="sidebar">
        <AboutData dataset={dataset} />
        <AboutScheme dataset={dataset} asking={lookup.state === 'asking'} />
      </div>
    </div>
  );
}
