import type { DatasetSummary } from '../../../client/browser.ts';
import { hasCode } from '../../../protocol/errors.ts';
import { Examples } from '../../components/Examples.tsx';
import { SearchForm } from '../../components/SearchForm.tsx';
import type { Search } from '../../hooks/useSearch.ts';
import { wikipediaView } from '../wikipedia.tsx';
import type { TitleIndex } from './titles.ts';

interface Props {
  dataset: DatasetSummary;
  search: Search;
  titles: TitleIndex | undefined;
}

export function ReaderBox({ dataset, search: { draft, setDraft, submit, lookup }, titles }: Props) {
  const open = (title: string): void => {
    submit(title, {});
  };
  return (
    <>
      <SearchForm
        label={wikipediaView.keyLabel}
        value={draft}
        invalid={lookup.state === 'failed' && hasCode(lookup.error, 'INVALID_KEY')}
        suggestions={{ for: titles?.suggest }}
        onChange={setDraft}
        onSubmit={open}
      />
      <Examples keys={dataset.examples} onPick={open} />
    </>
  );
}
