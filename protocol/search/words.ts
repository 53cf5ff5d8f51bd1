/** From text to terms, the same in the importer and in every client. */
import { stem } from 'porter2';
import { BlindfetchError } from '../errors.ts';
import { MAX_WORDS } from './spec.ts';

export interface Word {
  text: string;
  /** Where it starts, in UTF-16 units. */
  index: number;
}

/** Browsers disagree on which punctuation parts words, so all of it does, but an inner apostrophe. */
const RUN = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}[\p{L}\p{M}]*)*/gu;
/** Segmenting takes a time that is quadratic in a text's length. */
const PIECE = /.{1,256}/gsu;
const PLAIN = /^[A-Za-z0-9'’]*$/;
const ACCENTS = /([\p{Script=Latin}\p{Script=Greek}])\p{M}+/gu;

let segmenter: Intl.Segmenter | undefined;

/** Unicode's word boundaries, which ICU also finds in scripts that have no spaces. */
export function* wordsOf(text: string): Generator<Word> {
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (PLAIN.test(run)) {
      yield { text: run, index };
      continue;
    }
    segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
    for (const piece of run.matchAll(PIECE)) {
      for (const part of segmenter.segment(piece[0])) {
        if (/[\p{L}\p{N}]/u.test(part.segment))
          yield { text: part.segment, index: index + piece.index + part.index };
      }
    }
  }
}

/** Drops case and accents, and stems what is then spelled as English is. */
export function termOf(word: string): string {
  const folded = PLAIN.test(word)
    ? word.toLowerCase()
    : word
        .normalize('NFKD')
        .toLowerCase()
        .replace(ACCENTS, '$1')
        .replaceAll('ß', 'ss')
        .replaceAll('ς', 'σ')
        .normalize('NFC');
  const plain = folded.replaceAll('’', "'");
  return /^[a-z']+$/.test(plain) ? stem(plain) : plain;
}

export function termsOf(text: string): string[] {
  return Array.from(wordsOf(text), (word) => termOf(word.text));
}

/** A query's terms, each once. Throws `INVALID_ARGUMENT` where it has too many words. */
export function queryTerms(query: unknown): string[] {
  if (typeof query !== 'string')
    throw new BlindfetchError('INVALID_ARGUMENT', 'A search takes its words as one string.');
  const terms = termsOf(query);
  if (terms.length <= MAX_WORDS) return [...new Set(terms)];
  throw new BlindfetchError(
    'INVALID_ARGUMENT',
    `A search takes up to ${MAX_WORDS} words, and this one has ${terms.length}. Leave some out.`,
  );
}
