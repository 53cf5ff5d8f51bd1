import { SaxesParser } from 'saxes';
import { messageOf } from '../../../protocol/errors.ts';
import { fault, place } from '../input/faults.ts';
import { MAX_RECORD_CHARS, tooLong } from '../input/limits.ts';
import type { TextFile } from '../input/text.ts';
import type { Site } from './pages.ts';

export interface Revision {
  timestamp: string;
  /** Undefined in a stub dump, and where the text is suppressed. */
  text?: string;
}

/** A `<page>` with its latest revision. */
export interface DumpPage {
  where: string;
  title: string;
  namespace?: string;
  redirect?: string;
  revision?: Revision;
}

const SITE_FIELDS = new Map<string, 'name' | 'database' | 'base' | 'case'>([
  ['siteinfo/sitename', 'name'],
  ['siteinfo/dbname', 'database'],
  ['siteinfo/base', 'base'],
  ['siteinfo/case', 'case'],
]);

/** The pages of a MediaWiki export. `site` is filled in before the first of them. */
export async function* readDump(file: TextFile, site: Site): AsyncGenerator<DumpPage, void> {
  const parser = new SaxesParser();
  // The parser allows nothing before an XML declaration, so leading blank lines are only counted.
  let skippedLines: number | undefined;
  const here = (): string => place(file.name, parser.line + (skippedLines ?? 0));
  const pages: DumpPage[] = [];
  const path: string[] = [];
  let page: DumpPage = { where: '', title: '' };
  let revision: Revision = { timestamp: '' };
  let content = '';
  let contentStart = 0;

  parser.on('opentag', ({ name }) => {
    if (path.push(name) === 1 && name !== 'mediawiki') {
      throw fault(here(), `the XML starts with <${name}>`, 'import a MediaWiki export');
    }
    content = '';
    contentStart = parser.position;
    if (name === 'page') page = { where: here(), title: '' };
    if (name === 'revision') revision = { timestamp: '' };
  });
  parser.on('text', (text) => (content += text));
  parser.on('cdata', (text) => (content += text));
  parser.on('closetag', ({ attributes }) => {
    const element = path.slice(-2).join('/');
    path.pop();
    const siteField = SITE_FIELDS.get(element);
    if (siteField) site[siteField] = content.trim();
    switch (element) {
      case 'namespaces/namespace':
        site.namespaces.set(attributes.key ?? '', content.trim());
        break;
      case 'page/title':
        page.title = content.trim();
        break;
      case 'page/ns':
        page.namespace = content.trim();
        break;
      case 'page/redirect':
        page.redirect = attributes.title ?? '';
        break;
      case 'revision/timestamp':
        revision.timestamp = content.trim();
        break;
      case 'revision/text':
        if (content !== '' || (!('deleted' in attributes) && !Number(attributes.bytes))) {
          revision.text = content;
        }
        break;
      case 'page/revision':
        if (revision.timestamp >= (page.revision?.timestamp ?? '')) page.revision = revision;
        break;
      case 'mediawiki/page':
        pages.push(page);
    }
  });
  let ended = false;
  parser.on('error', (error) => {
    if (ended) throw fault(here(), 'the XML is truncated', 'download or copy the dump again');
    const detail = messageOf(error).replace(/^\d+:\d+: |\.$/g, '');
    throw fault(here(), `the XML is malformed (${detail})`, 'correct it, or export it again');
  });

  let written = 0;
  for await (const chunk of file.chunks) {
    const text = skippedLines === undefined ? chunk.trimStart() : chunk;
    skippedLines ??= chunk.slice(0, chunk.length - text.length).split('\n').length - 1;
    parser.write(text);
    written += text.length;
    if (written - contentStart > MAX_RECORD_CHARS) {
      throw tooLong(here(), 'an XML element', 'shorten or remove the page');
    }
    yield* pages.splice(0);
  }
  ended = true;
  parser.close();
}
