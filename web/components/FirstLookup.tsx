import { useState } from 'react';
import type { DatasetSummary } from '../../client/browser.ts';
import { hasCode } from '../../protocol/errors.ts';
import { type Question, useLookup } from '../hooks/useLookup.ts';
import { titleOf, viewOf } from '../kinds/index.ts';
import { useTitles } from '../kinds/wikipedia/titles.ts';
import { fragmentOf } from '../routes.ts';
import { Examples } from './Examples.tsx';
import { Outcome } from './Outcome.tsx';
import { SearchForm } from './SearchForm.tsx';

const EXAMPLES = 4;

/** The home page's lookup. */
export function FirstLookup({ dataset }: { dataset: DatasetSummary }) {
  const [draft, setDraft] = useState('');
  const [question, setQuestion] = useState<Question>({ dataset: dataset.name });
  const titles = useTitles(dataset);
  const lookup = useLookup(question);
  const view = viewOf(dataset);

  function ask(key: string): void {
    setDraft(key);
    setQuestion({ dataset: dataset.name, key });
  }

  return (
    <>
      <SearchForm
        label={`${titleOf(dataset)} · ${view.keyLabel}`}
        value={draft}
        invalid={lookup.state === 'failed' && hasCode(lookup.error, 'INVALID_KEY')}
        suggestions={titles && { for: titles.suggest }}
        onChange={setDraft}
        onSubmit={ask}
      />
      <Examples keys={dataset.examples.slice(0, EXAMPLES)} onPick={ask} />
      <Outcome lookup={lookup} view={view} />
      {lookup.state === 'answered' && lookup.value.result.found && (
        <a className="onward" href={fragmentOf({ page: 'dataset', ...question })}>
          Open it in full
        </a>
      )}
    </>
  );
}
