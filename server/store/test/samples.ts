/** What the stores in `format-N/` were made from. Between them they use every table. */
import type { ImportRequest } from '../../import/pipeline.ts';

const page = (title: string, rest: string): string =>
  `<page><title>${title}</title><ns>0</ns>${rest}</page>`;

export const HASH = 'ab'.repeat(32);

export const SAMPLES: Record<
  string,
  Omit<ImportRequest, 'files' | 'data' | 'name'> & { text: string }
> = {
  parts: {
    kind: 'kv',
    scheme: 'simple',
    text: `code,label\n007,bolt\nlong,${'nut '.repeat(50)}\n`,
  },
  keyed: { kind: 'kv', scheme: 'pantheon', text: 'code,label\n007,bolt\n' },
  wiki: {
    kind: 'wikipedia',
    scheme: 'spiral',
    text: `<mediawiki>${page('Tea', '<revision><text>A drink.</text></revision>')}${page('Cha', '<redirect title="Tea"/>')}</mediawiki>`,
  },
  zone: {
    kind: 'dns',
    scheme: 'spiral',
    text: 'a.example. 60 A 192.0.2.1\nb.example. 60 CNAME a.example.\n',
  },
  filter: { kind: 'certificates', scheme: 'packed', falsePositiveRate: 1e-4, text: `${HASH}\n` },
  files: { kind: 'files', scheme: 'auto', text: 'A file.' },
};
