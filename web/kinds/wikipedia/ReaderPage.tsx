import { useEffect, useMemo } from 'react';
import { DatasetFrame } from '../../components/DatasetFrame.tsx';
import { Outcome } from '../../components/Outcome.tsx';
import { useSearch } from '../../hooks/useSearch.ts';
import type { KindView, PageProps } from '../types.ts';
import { wikipediaView } from '../wikipedia.tsx';
import { Article } from './Article.tsx';
import './reader.css';
import { ReaderBox } from './ReaderBox.tsx';
import { useTitles } from './titles.ts';
import { articleIn } from './value.ts';

export default function ReaderPage(props: PageProps) {
  const { dataset, route } = props;
  const titles = useTitles(dataset);
  const search = useSearch(route, dataset.kind);
  const view = useMemo(
    (): KindView => ({
      ...wikipediaView,
      render(value, key) {
        const article = articleIn(value);
        return article && <Article article={article} asked={key} route={route} titles={titles} />;
      },
    }),
    [route, titles],
  );

  useEffect(() => {
    scrollTo(0, 0);
  }, [route]);

  return (
    <DatasetFrame {...props}>
      <ReaderBox dataset={dataset} search={search} titles={titles} />
      <Outcome lookup={search.lookup} view={view} />
    </DatasetFrame>
  );
}
