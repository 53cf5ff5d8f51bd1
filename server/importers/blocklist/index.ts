import { hash } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { canonicalise } from '../../../protocol/kinds/blocklist/canonical.ts';
import {
  isAddress,
  isWholeHost,
  spell,
  SUFFIX_LABELS,
} from '../../../protocol/kinds/blocklist/forms.ts';
import {
  ANY_URL,
  hashedKey,
  HOSTS_ONLY,
  keyOfDigest,
  LISTED,
} from '../../../protocol/kinds/blocklist/index.ts';
import { at, excerpt, fault, Malformed, place } from '../input/faults.ts';
import { readList } from '../input/list.ts';
import { openTexts, refuseBlank, type TextFile } from '../input/text.ts';
import type { Importer, ImportSink } from '../types.ts';
import { isFilterList, readLine } from './lines.ts';

const COLUMNS =
  /^(?:urls?|uri|links?|domains?(?:[ _]?name)?|hosts?(?:[ _]?name)?|sites?|sha-?256|hash|key)$/i;

/** What hosts files say of the machine itself. Its other names have no dot. */
const OWN_NAMES = new Set(['localhost.localdomain', '0.0.0.0', '127.0.0.1', '255.255.255.255']);

/** The notes at the top of a list, such as `! Title: ...`. */
function describe({ head }: TextFile, sink: ImportSink): void {
  const note = (names: string): string | undefined =>
    new RegExp(`^[#!] *(?:${names}): *(\\S.{0,199})`, 'im').exec(head)?.[1]?.trim();
  const notes = {
    name: note('title'),
    date: note('last modified|last updated|date'),
    licence: note('licen[cs]e'),
  };
  sink.describe(notes);
}

class Entries {
  /** Whether any entry may be less than a whole host. */
  hasPaths = false;
  private readonly sink: ImportSink;

  constructor(sink: ImportSink) {
    this.sink = sink;
  }

  /** Undefined where the entry is left out. */
  keyOf(entry: string): string | undefined {
    const hashed = hashedKey(entry);
    this.hasPaths ||= hashed !== undefined;
    if (hashed !== undefined) return hashed;
    if (/^[\d.]+\/\d{1,2}$/.test(entry) || /^[^/]+\*/.test(entry)) {
      this.sink.count('address ranges and wildcards (left out)');
      return undefined;
    }
    const url = canonicalise(isIPv6(entry) ? `[${entry}]` : entry.replace(/^\*\./, ''));
    if (!isAddress(url.host) && !/^[\w.-]+$/.test(url.host)) {
      const cure = 'correct it or, in a table, name the column of links with --key';
      throw new Malformed(`${excerpt(entry)} is not a host or a URL`, cure);
    }
    const labels = url.host.split('.').length;
    if (isWholeHost(url) && (OWN_NAMES.has(url.host) || (labels === 1 && !isAddress(url.host)))) {
      this.sink.count('local names, and others without a dot (left out)');
      return undefined;
    }
    if (labels > SUFFIX_LABELS) this.sink.count('hosts too long to cover their subdomains');
    this.hasPaths ||= !isWholeHost(url);
    return keyOfDigest(hash('sha256', spell(url), 'buffer'));
  }
}

export const importBlocklist: Importer = async function* (files, options, sink) {
  const entries = new Entries(sink);
  for await (const file of openTexts(files, sink)) {
    refuseBlank(file);
    if (files.length === 1) describe(file, sink);
    const inFilterList = isFilterList(file.head);
    let [kept, leftOut] = [0, 0];
    for await (const { text, note, line } of readList(file, COLUMNS, options, sink)) {
      const where = place(file.name, line);
      const reading = at(where, () => readLine(text, inFilterList));
      if (!Array.isArray(reading)) sink.count(reading.leftOut);
      const keys = Array.isArray(reading)
        ? at(where, () => reading.map((entry) => entries.keyOf(entry)))
        : [undefined];
      for (const key of keys) {
        if (key === undefined) leftOut++;
        else {
          kept++;
          yield { key, value: note ?? LISTED, where };
        }
      }
    }
    if (kept === 0 && leftOut > 0) {
      throw fault(file.name, 'no line names a site to block', 'check that --kind fits the file');
    }
  }
  sink.setKeyOptions(entries.hasPaths ? ANY_URL : HOSTS_ONLY);
};
