import { hasCode } from '../../protocol/errors.ts';
import { DatasetFrame } from '../components/DatasetFrame.tsx';
import { Examples } from '../components/Examples.tsx';
import { Hits } from '../components/Hits.tsx';
import { Outcome } from '../components/Outcome.tsx';
import { SearchForm } from '../components/SearchForm.tsx';
import { useSearch } from '../hooks/useSearch.ts';
import { useWords } from '../hooks/useWords.ts';
import { viewOf } from '../kinds/index.ts';
import type { PageProps } from '../kinds/types.ts';

/** The page of a kind that brings none of its own. */
export function DatasetPage(props: PageProps) {
  const { dataset, route } = props;
  const box = useSearch(route, dataset.kind);
  const { draft, setDraft, submit, lookup } = box;
  const words = useWords(route, dataset, box);
  const view = viewOf(dataset);
  return (
    <DatasetFrame {...props}>
      <SearchForm
        label={dataset.search ? `${view.keyLabel}, or words to search for` : view.keyLabel}
        verb={dataset.search && 'Search'}
        value={draft}
        invalid={lookup.state === 'failed' && hasCode(lookup.error, 'INVALID_KEY')}
        onChange={setDraft}
        onSubmit={dataset.search ? words.submit : submit}
      />
      <Examples keys={dataset.examples} onPick={submit} />
      {words.run ? (
        <Hits run={words.run} view={view} dataset={dataset.name} />
      ) : (
        <Outcome lookup={lookup} view={view} />
      )}
    </DatasetFrame>
  );
}
