import { hasCode } from '../../../protocol/errors.ts';
import { ActionOutcome } from '../../components/ActionOutcome.tsx';
import { DatasetFrame } from '../../components/DatasetFrame.tsx';
import { Examples } from '../../components/Examples.tsx';
import { Result } from '../../components/Result.tsx';
import { SearchForm } from '../../components/SearchForm.tsx';
import { useSearch } from '../../hooks/useSearch.ts';
import { viewOf } from '../index.ts';
import type { PageProps } from '../types.ts';
import { LinkForms } from './LinkForms.tsx';
import './link.css';

export default function LinkPage(props: PageProps) {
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
      <ActionOutcome
        run={lookup}
        announce={({ result }) => (result.found ? 'On the list.' : 'Not on the list.')}
      >
        {({ key, result }) => (
          <>
            <Result view={view} asked={key} result={result} />
            <LinkForms link={key} result={result} />
          </>
        )}
      </ActionOutcome>
    </DatasetFrame>
  );
}
