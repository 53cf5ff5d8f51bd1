/** The structure in an article's plain text. */

export type Block =
  | { type: 'heading'; depth: number; text: string }
  | { type: 'paragraph'; text: string }
  | { type: 'list'; items: string[] };

const HEADING = /^(={2,6}) (.+) \1$/;
const ITEM = '* ';

/** A section directly under the title has depth 0. */
export function parseBlocks(article: string): Block[] {
  const blocks: Block[] = [];
  let list: string[] | undefined;
  for (const line of article.split('\n')) {
    if (line.startsWith(ITEM)) {
      if (!list) blocks.push({ type: 'list', items: (list = []) });
      list.push(line.slice(ITEM.length));
      continue;
    }
    list = undefined;
    const [, bar, text] = HEADING.exec(line) ?? [];
    if (bar && text) blocks.push({ type: 'heading', depth: bar.length - 2, text });
    else if (line.trim() !== '') blocks.push({ type: 'paragraph', text: line });
  }
  return blocks;
}
