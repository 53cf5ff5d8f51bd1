import { useEffect, useMemo, useRef } from 'react';
import type { WikipediaValue } from '../../../client/browser.ts';
import type { DatasetRoute } from '../../routes.ts';
import { ArticleBlock, ArticleLink, Reading } from './ArticleBlock.tsx';
import { parseSections, type Section } from './blocks.ts';
import { arrive, follow } from './places.ts';
import type { TitleIndex } from './titles.ts';
import { redirectOf } from './value.ts';

/** The page's title is the h1, and the article's the h2. */
const SECTION_HEADINGS = ['h3', 'h4', 'h5'] as const;
const MIN_CONTENTS = 3;

function Contents({ sections }: { sections: Section[] }) {
  const headings = sections.flatMap(({ heading }) => (heading?.depth === 0 ? heading : []));
  if (headings.length < MIN_CONTENTS) return null;
  return (
    <nav className="contents" aria-label="Contents">
      <p aria-hidden="true">Contents</p>
      <ol>
        {headings.map(({ text, anchor }, i) => (
          <li key={i}>
            <ArticleLink link={{ label: text, title: '', section: anchor }} />
          </li>
        ))}
      </ol>
    </nav>
  );
}

function ArticleSection({ section: { heading, blocks } }: { section: Section }) {
  const Heading = SECTION_HEADINGS[heading?.depth ?? 0] ?? 'h6';
  return (
    <section>
      {heading && (
        <Heading dir="auto" tabIndex={-1} data-anchor={heading.anchor}>
          {heading.text}
        </Heading>
      )}
      {blocks.map((block, i) => (
        <ArticleBlock key={i} block={block} />
      ))}
    </section>
  );
}

interface Props {
  article: WikipediaValue;
  asked: string;
  route: DatasetRoute;
  titles: TitleIndex | undefined;
}

export function Article({ article, asked, route, titles }: Props) {
  const { title, text, links } = article;
  const element = useRef<HTMLElement>(null);
  const sections = useMemo(() => parseSections(text, links), [text, links]);
  const reading = useMemo(
    () => ({ dataset: route.dataset, title, titles }),
    [route.dataset, title, titles],
  );
  const redirect = redirectOf(asked, article);

  useEffect(() => {
    if (element.current) arrive(element.current, route.params?.section);
  }, [route]);

  return (
    <Reading value={reading}>
      <article ref={element} className="article" onClick={follow}>
        <header>
          <h2 dir="auto" tabIndex={-1}>
            {title}
          </h2>
          {redirect && <p>Redirected from {redirect}</p>}
        </header>
        {sections.map((section, i) => [
          <ArticleSection key={i} section={section} />,
          i === 0 && <Contents key="contents" sections={sections} />,
        ])}
      </article>
    </Reading>
  );
}
