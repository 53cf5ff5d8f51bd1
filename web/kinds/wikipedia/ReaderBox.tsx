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
  /** Takes typed text. Suggestions and examples are titles, and open at once. */
  onWords: (text: string) => void;
}

export function ReaderBox({
  dataset,
  search: { draft, setDraft, submit, lookup },
  titles,
  onWords,
}: Props) {
  const open = (title: string): void => {
    submit(title, {});
  };
  return (
    <>
      <SearchForm
        label={dataset.search ? 'Article title, or words to search for' : wikipediaView.keyLabel}
        verb={dataset.search && 'Search'}
        value={draft}
        invalid={lookup.state === 'failed' && hasCode(lookup.error, 'INVALID_KEY')}
        suggestions={{ for: titles?.suggest }}
        onChange={setDraft}
        onSubmit={onWords}
        onPick={open}
      />
      <Examples keys={dataset.examples} onPick={open} />
    </>
  );
}
