/** The full public datasets, and where their makers publish them. */
import { BlindfetchError } from '../../protocol/errors.ts';

/** One file, as it is published now. */
export interface Release {
  /** From the source's `base`. The file is saved under its last segment. */
  path: string;
  checksum?: { algorithm: string; hex: string };
  date?: string;
}

export interface PublicSource {
  kind: string;
  base: string;
  /** What `import` is told beside the kind. */
  flags: string[];
  find(fetchText: (path: string) => Promise<string>, language: string): Release | Promise<Release>;
}

function unlisted(path: string, what: string): BlindfetchError {
  return new BlindfetchError('DOWNLOAD_FAILED', `${path} names no ${what}. Try again later.`);
}

/** A file whose checksum lies beside it, as `root.zone.md5` does. */
function withChecksum(path: string, algorithm: string): PublicSource['find'] {
  return async (fetchText) => {
    const beside = `${path}.${algorithm}`;
    const hex = /\b[0-9a-f]{32,}\b/i.exec(await fetchText(beside))?.[0].toLowerCase();
    if (hex === undefined) throw unlisted(beside, 'checksum');
    return { path, checksum: { algorithm, hex } };
  };
}

/** The list of checksums names a dated file, which unlike `latest` cannot change under a download. */
const latestDump: PublicSource['find'] = async (fetchText, language) => {
  if (!/^[a-z][a-z_-]{1,20}$/.test(language)) {
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      '--language takes a code such as en, de or simple.',
    );
  }
  const wiki = `${language.replaceAll('-', '_')}wiki`;
  const list = `${wiki}/latest/${wiki}-latest-sha1sums.txt`;
  const line = `^([0-9a-f]{40}) +(${wiki}-(\\d{8})-pages-articles-multistream\\.xml\\.bz2)$`;
  const [, hex, file, day] = new RegExp(line, 'm').exec(await fetchText(list)) ?? [];
  if (!hex || !file || !day) throw unlisted(list, 'finished dump of articles');
  const date = day.replace(/(....)(..)(..)/, '$1-$2-$3');
  return { path: `${wiki}/${day}/${file}`, checksum: { algorithm: 'sha1', hex }, date };
};

export const SOURCES = {
  wikipedia: {
    kind: 'wikipedia',
    base: 'https://dumps.wikimedia.org/',
    flags: ['--licence', 'CC BY-SA 4.0'],
    find: latestDump,
  },
  dns: {
    kind: 'dns',
    base: 'https://www.internic.net/domain/',
    flags: ['--source', 'The DNS root zone, from IANA'],
    find: withChecksum('root.zone', 'md5'),
  },
  bitcoin: {
    kind: 'bitcoin',
    base: 'https://gz.blockchair.com/bitcoin/addresses/',
    flags: ['--unit', 'sat', '--source', 'Blockchair'],
    find: () => ({ path: 'blockchair_bitcoin_addresses_latest.tsv.gz' }),
  },
  blocklist: {
    kind: 'blocklist',
    base: 'https://blocklistproject.github.io/Lists/',
    flags: ['--source', 'The Block List Project', '--licence', 'Unlicense'],
    find: () => ({ path: 'phishing.txt' }),
  },
  certificates: {
    kind: 'certificates',
    base: 'https://curl.se/ca/',
    flags: ['--source', "Mozilla's root store, from the curl project", '--licence', 'MPL 2.0'],
    find: withChecksum('cacert.pem', 'sha256'),
  },
} satisfies Record<string, PublicSource>;

export type SourceName = keyof typeof SOURCES;
