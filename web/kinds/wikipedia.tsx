import * as z from 'zod/mini';
import type { WikipediaValue } from '../../client/browser.ts';
import { wikipediaKeys } from '../../protocol/kinds/wikipedia.ts';
import { type Block, parseBlocks } from './article-blocks.ts';
import type { KindView } from './types.ts';

const schema = z.object({ title: z.string(), text: z.string() });

/** The page's title is the h1, and the article's the h2. */
const SECTION_HEADINGS = ['h3', 'h4', 'h5'] as const;

function ArticleBlock({ block }: { block: Block }) {
  switch (block.type) {
    case 'heading': {
      const Heading = SECTION_HEADINGS[block.depth] ?? 'h6';
      return <Heading dir="auto">{block.text}</Heading>;
    }
    case 'paragraph':
      return <p dir="auto">{block.text}</p>;
    case 'list':
      return (
        <ul dir="auto">
          {block.items.map((item, i) => (
            <li key={i}>{item}</li>
          ))}
        </ul>
      );
  }
}

function Article({ article, asked }: { article: WikipediaValue; asked: string }) {
  const { normalise, fold } = wikipediaKeys;
  const askedTitle = normalise(asked, {});
  return (
    <article className="article">
      <header>
        <h2 dir="auto">{article.title}</h2>
        {fold(askedTitle) !== fold(article.title) && <p>Redirected from {askedTitle}</p>}
      </header>
      {parseBlocks(article.text).map((block, i) => (
        <ArticleBlock key={i} block={block} />
      ))}
    </article>
  );
}

export const wikipediaView: KindView = {
  label: 'Wikipedia',
  invitation: 'Read an article without saying which.',
  keyLabel: 'Article title',
  keyNoun: ['title', 'titles'],
  sampleValue: 'The article’s text',
  takesText: true,
  absent: {
    title: 'No article with this title',
    meaning: 'Titles must match in full, and this dataset may hold only a part of Wikipedia.',
  },
  render(value, key) {
    const { data } = schema.safeParse(value);
    return data && <Article article={data} asked={key} />;
  },
};
