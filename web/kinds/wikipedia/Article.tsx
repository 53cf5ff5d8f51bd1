import { useDeferredValue, useEffect, useMemo, useRef, useState } from 'react';
import type { DatasetSummary } from '../../../client/browser.ts';
import type { Article as Stored } from '../../../protocol/kinds/wikipedia/tree.ts';
import type { DatasetRoute } from '../../ui/routes.ts';
import { Contents } from './Contents.tsx';
import { Credit } from './Credit.tsx';
import { keepPlace } from './places.ts';
import { type Opened, PopUp } from './PopUp.tsx';
import { type Aside, Reading } from './reading.ts';
import { contentsOf, hasTag, sectionsOf } from './sections.ts';
import type { TitleIndex } from './titles.ts';
import { Tree } from './Tree.tsx';
import { useSteps } from './useSteps.ts';
import { redirectOf } from './value.ts';

interface Props {
  article: Stored;
  asked: string;
  route: DatasetRoute;
  source: DatasetSummary['source'];
  titles: TitleIndex | undefined;
}

function remarkOn({ disambiguation, tree }: Stored): string | undefined {
  if (disambiguation) return 'This title has several meanings. This page lists their articles.';
  return tree.length === 0 ? 'This page exists, but has no text in this copy.' : undefined;
}

export function Article({ article, asked, route, source, titles }: Props) {
  const { title, tree, dir = 'auto', lang } = article;
  const element = useRef<HTMLElement>(null);
  const [opened, setOpened] = useState<Opened & { of: Stored }>();
  const step = useSteps(article, 3);
  const isWhole = step === 3;
  const knownTitles = useDeferredValue(titles);
  const [opening, ...sections] = useMemo(() => sectionsOf(tree), [tree]);
  const start = useMemo(() => opening.slice(0, opening.findIndex(hasTag('p')) + 1), [opening]);
  const headings = useMemo(() => contentsOf(tree), [tree]);
  const reading = useMemo(
    () => ({
      dataset: route.dataset,
      title: article.title,
      titles: knownTitles,
      popUp(aside: Aside, from: HTMLElement) {
        setOpened({ aside, from, box: from.getBoundingClientRect(), of: article });
      },
    }),
    [route.dataset, article, knownTitles],
  );
  const [redirect, remark] = [redirectOf(asked, article), remarkOn(article)];

  useEffect(
    () => (isWhole && element.current ? keepPlace(element.current) : undefined),
    [route, isWhole],
  );

  return (
    <Reading value={reading}>
      <article ref={element} className="article" dir={dir} lang={lang} aria-busy={!isWhole}>
        <header>
          <h2 tabIndex={-1}>{title}</h2>
          {redirect && <p lang="en">Redirected from {redirect}</p>}
          {remark && <p lang="en">{remark}</p>}
        </header>
        {step > 0 && (
          <section>
            <Tree nodes={step > 1 ? opening : start} />
            {isWhole && <Contents headings={headings} />}
          </section>
        )}
        {isWhole && (
          <>
            {sections.map((nodes, i) => (
              <section key={i}>
                <Tree nodes={nodes} />
              </section>
            ))}
            <Credit source={source} title={title} />
          </>
        )}
        {opened?.of === article && (
          <PopUp
            opened={opened}
            tree={tree}
            onClose={() => {
              setOpened(undefined);
            }}
          />
        )}
      </article>
    </Reading>
  );
}
