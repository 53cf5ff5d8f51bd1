import { hasCode } from '../../protocol/errors.ts';
import { DatasetFrame } from '../components/DatasetFrame.tsx';
import { Examples } from '../components/Examples.tsx';
import { Outcome } from '../components/Outcome.tsx';
import { SearchForm } from '../components/SearchForm.tsx';
import { useSearch } from '../hooks/useSearch.ts';
import { viewOf } from '../kinds/index.ts';
import type { PageProps } from '../kinds/types.ts';

/** The page of a kind that brings none of its own. */
export function DatasetPage(props: PageProps) {
  const { dataset, route } = props;
  const { draft, setDraft, submit, lookup } = useSearch(route, dataset.kind);
  const view = viewOf(dataset);
  return (
    <DatasetFrame {...props}>
      <SearchForm
        label={view.keyLabel}
        value={draft}
        invalid={lookup.state === 'failed' && hasCode(lookup.error, 'INVALID_KEY')}
        onChange={setDraft}
        onSubmit={submit}
      />
      <Examples keys={dataset.examples} onPick={submit} />
      <Outcome lookup={lookup} view={view} />
    </DatasetFrame>
  );
}
