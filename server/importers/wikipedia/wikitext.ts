import { decodeHTMLStrict } from 'entities';
import wtf from 'wtf_wikipedia';
import type { ImportSink } from '../types.ts';
import type { Site } from './pages.ts';
import { joinBlocks, withoutEmptySections } from './plain-text.ts';

// The library moves lists to the end of their paragraph, and drops formulas and code. These
// noncharacters, which wikitext never holds, carry such parts through it in place.
const ITEM = '\ufdd0';
const BREAK = '\ufdd1';
const LITERAL = '\ufdd2';
const LIST_MARKS = new RegExp(`[${ITEM}${BREAK}]`, 'g');
const LITERAL_MARK = new RegExp(`${LITERAL}(\\d+)${LITERAL}`, 'g');

const VERBATIM =
  /<(nowiki|math|chem|code|pre|source|syntaxhighlight)(?:\s[^<>]*)?(?<!\/)>(.*?)<\/\1\s*>/gis;
const HTML_TAG =
  /<\/?(?:abbr|b|big|blockquote|br|center|cite|d[dlt]|div|em|font|gallery|h\d|hr|i|(?:no|only)include|includeonly|li|nowiki|[ou]l|p|poem|ref|references|s|section|small|span|strike|strong|su[bp]|t[dhrt]|table|u|var)\b[^<>]*>/gi;

/** The library removes images from paragraphs, but leaves their file names in tables. */
const PLAIN_IMAGE = /\[\[(?:File|Image):[^[\]]*\]\]/gi;

const FILE_NAMESPACE = '6';
const CATEGORY_NAMESPACE = '14';

/** Gives links to files and categories their English prefix, which the library always knows. */
function withEnglishPrefixes(wikitext: string, site: Site): string {
  const english = new Map([
    [site.namespaces.get(FILE_NAMESPACE)?.toLowerCase(), '[[File:'],
    [site.namespaces.get(CATEGORY_NAMESPACE)?.toLowerCase(), '[[Category:'],
  ]);
  return wikitext.replace(
    /\[\[([^[\]|:\n]{1,40}):/g,
    (link, prefix: string) => english.get(prefix.trim().toLowerCase()) ?? link,
  );
}

function markLists(wikitext: string): string {
  return wikitext.replace(/^([*#:;]+)[ \t]*(.*)/gm, (_, marker: string, rest: string) => {
    if (rest.startsWith('{|')) return rest;
    return `${/[*#]/.test(marker) ? ITEM : BREAK} ${rest} ${BREAK}`;
  });
}

/** Removes leftover markup, and the empty brackets and stray spaces where templates stood. */
function tidy(line: string): string {
  return line
    .replace(HTML_TAG, ' ')
    .replace(/__[A-Z]+__|'{2,}|\{\{[^{}]*\}\}|\{\|.*/g, '')
    .replace(/\s+/g, ' ')
    .replace(/ \([,; ]*\)/g, '')
    .replace(/\((?:[,;]? |[,;])+/g, '(')
    .replace(/ (?=[,.)](?: |$))/g, '')
    .trim();
}

function splitParagraph(paragraph: string): string[] {
  return paragraph
    .replaceAll(ITEM, BREAK + ITEM)
    .split(BREAK)
    .flatMap((part) => {
      const line = tidy(part.replace(ITEM, ''));
      if (!/[\p{L}\p{N}\p{So}]/u.test(line)) return [];
      return part.startsWith(ITEM) ? `* ${line}` : line;
    });
}

/** A table as a list: its header, where it has one, and then an item for each row. */
function tableItems(table: { keyValue(): Record<string, string>[] }): string[] {
  const rows = table.keyValue();
  const header = Object.keys(rows[0] ?? {}).filter((name) => !/^col\d+$/.test(name));
  const cellText = (cell: string): string => tidy(cell.replace(LIST_MARKS, ' '));
  return [header, ...rows.map((row) => Object.values(row))]
    .map((cells) => cells.map(cellText).filter((cell) => cell !== ''))
    .filter((cells) => cells.length > 0)
    .map((cells) => `* ${cells.join(' · ')}`);
}

function render(wikitext: string, site: Site): string {
  const literals: string[] = [];
  const prepared = wikitext
    .replace(/<!--.*?(?:-->|$)/gs, '')
    .replace(VERBATIM, (_, _tag, content: string) => {
      const index = literals.push(content.replace(/\s+/g, ' ').trim()) - 1;
      return LITERAL + String(index) + LITERAL;
    });
  const document = wtf(markLists(withEnglishPrefixes(prepared, site).replace(PLAIN_IMAGE, '')));

  const lines = document.sections().flatMap((section) => {
    const title = tidy(section.title());
    const bar = '='.repeat(Math.min(section.depth() + 2, 6));
    const paragraphs = section.paragraphs() as { text(): string }[];
    const tables = section.tables() as Parameters<typeof tableItems>[0][];
    const body = [
      ...paragraphs.flatMap((paragraph) => splitParagraph(paragraph.text())),
      ...tables.flatMap(tableItems),
    ];
    return title === '' ? body : [`${bar} ${title} ${bar}`, ...body];
  });
  const text = joinBlocks(withoutEmptySections(lines));
  return decodeHTMLStrict(text.replace(LITERAL_MARK, (_, i: string) => literals[Number(i)] ?? ''));
}

/** Wikitext as plain text. A page that defeats the library keeps its markup. */
export function readableText(wikitext: string, site: Site, sink: ImportSink): string {
  try {
    return render(wikitext, site);
  } catch {
    sink.count('articles kept as wikitext');
    return wikitext;
  }
}
