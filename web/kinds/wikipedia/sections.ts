/** An article's tree, cut where the page needs it cut. */
import {
  attributesOf,
  charactersOf,
  childrenOf,
  type TreeElement,
  type TreeNode,
} from '../../../protocol/kinds/wikipedia/tree.ts';

export interface Heading {
  text: string;
  anchor: string;
  below: Heading[];
}

const isHeading = (node: TreeNode): node is TreeElement =>
  typeof node !== 'string' && /^h\d$/.test(node[0]);

export const hasTag = (tag: string) => (node: TreeNode) =>
  typeof node !== 'string' && node[0] === tag;

/** The first paragraph goes before an infobox, which on a phone is several screens long. */
function withParagraphFirst(opening: TreeNode[]): TreeNode[] {
  const [box, paragraph] = [opening.findIndex(hasTag('infobox')), opening.findIndex(hasTag('p'))];
  if (box < 0 || paragraph < box) return opening;
  return opening.toSpliced(paragraph, 1).toSpliced(box, 0, opening[paragraph] ?? '');
}

/** The opening, and then each heading with what follows it. */
export function sectionsOf(tree: readonly TreeNode[]): [TreeNode[], ...TreeNode[][]] {
  const [opening, others]: [TreeNode[], TreeNode[][]] = [[], []];
  for (const node of tree) {
    if (isHeading(node)) others.push([node]);
    else (others.at(-1) ?? opening).push(node);
  }
  return [withParagraphFirst(opening), ...others];
}

/** The two highest levels of headings. */
export function contentsOf(tree: readonly TreeNode[]): Heading[] {
  const contents: Heading[] = [];
  for (const node of tree.filter(isHeading)) {
    const text = charactersOf(childrenOf(node).filter((child) => !hasTag('ref')(child)));
    const heading = { text, anchor: attributesOf(node).id ?? '', below: [] };
    if (heading.anchor === '') continue;
    if (node[0] === 'h2') contents.push(heading);
    else if (node[0] === 'h3') (contents.at(-1)?.below ?? contents).push(heading);
  }
  return contents;
}

export function noteIn(nodes: readonly TreeNode[], number: number): TreeNode[] | undefined {
  for (const node of nodes) {
    if (typeof node === 'string') continue;
    const isIt = node[0] === 'note' && attributesOf(node).n === number;
    const note = isIt ? childrenOf(node) : noteIn(childrenOf(node), number);
    if (note) return note;
  }
  return undefined;
}
