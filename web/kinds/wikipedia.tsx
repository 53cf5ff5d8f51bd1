import type { WikipediaValue } from '../../client/browser.ts';
import type { KindView } from './types.ts';
import { articleIn, redirectOf } from './wikipedia/value.ts';

/** The title and the first paragraph. The whole article is for the reader's page. */
function Opening({ article, asked }: { article: WikipediaValue; asked: string }) {
  const redirect = redirectOf(asked, article);
  return (
    <article className="panel opening">
      <h2 dir="auto">{article.title}</h2>
      {redirect && <p className="field-note">Redirected from {redirect}</p>}
      <p dir="auto">{article.text.split('\n', 1)}</p>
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
    const article = articleIn(value);
    return article && <Opening article={article} asked={key} />;
  },
  page: () => import('./wikipedia/ReaderPage.tsx'),
};
