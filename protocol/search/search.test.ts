import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasCode } from '../errors.ts';
import { encodeTerms, NO_ROW, openDictionary } from './dictionary.ts';
import { decodeTitle, encodePostings, encodeTitle, listsIn, openPostings } from './rows.ts';
import type { SearchSpec } from './spec.ts';
import { termsOf } from './words.ts';

const specOf = (fields: object) =>
  ({ id: 'id', mode: 'exact', titles: { rows: 9, rowBytes: 256 }, ...fields }) as SearchSpec;

test('spellings of a word are one term', () => {
  expect(
    termsOf('Running, runs; Einstein’s cafe\u0301s ＣＡＦÉ well-known Straße 1.5 ΟΔΌΣ'),
  ).toEqual('run run einstein cafe cafe well known strass 1 5 οδοσ'.split(' '));
  expect(termsOf('東京の天気 Йод')).toEqual(['東京', 'の', '天気', 'йод']);
});

test('every term has a row of its own, even where short hashes collide', () => {
  const hash = fc.oneof(fc.maxSafeNat(), fc.nat(9), fc.constant(2 ** 53 - 1));
  fc.assert(
    fc.property(fc.uniqueArray(hash), fc.integer({ min: 1, max: 5000 }), (hashes, spare) => {
      const rows = hashes.length + spare;
      const { bytes, entries, order } = encodeTerms(Float64Array.from(hashes).sort(), rows);
      const dictionary = openDictionary(
        specOf({ dictionary: { entries }, scores: { rows } }),
        bytes,
      );
      expect(hashes.map((known) => order[dictionary(known)])).toEqual(hashes);
    }),
    { seed: 8 },
  );
});

test('the dictionary takes under 18 bits a term, and matches one unknown hash in 65,536', () => {
  let state = 1;
  const next = () => (state = (state * 48271) % 2147483647);
  const random = () => (next() % 2 ** 23) * 2 ** 30 + (next() % 2 ** 30);
  const rows = 20_000;
  const { bytes, entries } = encodeTerms(Float64Array.from({ length: rows }, random).sort(), rows);
  const dictionary = openDictionary(specOf({ dictionary: { entries }, scores: { rows } }), bytes);
  let matches = 0;
  for (let i = 0; i < 2 ** 20; i++) if (dictionary(random()) !== NO_ROW) matches++;
  expect((8 * bytes.length) / rows).toBeLessThan(18);
  expect(matches).toBeGreaterThan(4);
  expect(matches).toBeLessThan(32);
});

test('any bytes are a dictionary, or are named corrupt', () => {
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(20), (bytes, entries) => {
      try {
        openDictionary(specOf({ dictionary: { entries }, scores: { rows: 99 } }), bytes)(5);
        return true;
      } catch (error) {
        return hasCode(error, 'CORRUPT');
      }
    }),
    { seed: 8 },
  );
});

test('a title keeps its key and the start of its snippet, in its own slot only', () => {
  const spec = specOf({});
  const text = (maxLength: number) => fc.string({ unit: 'grapheme', maxLength, size: 'max' });
  fc.assert(
    fc.property(text(30), text(200), (key, snippet) => {
      const row = encodeTitle(spec, 3, { key, snippet });
      const title = decodeTitle(spec, 3, row)!;
      expect(title.key).toBe(key);
      expect(snippet.startsWith(title.snippet.replace(/…$/, ''))).toBe(true);
      expect(decodeTitle(spec, 4, row)).toBeUndefined();
    }),
    { seed: 8 },
  );
});

test('postings hold the last slot of the largest index', () => {
  const spec = specOf({ titles: { rows: 2 ** 24 - 1 }, scores: { rowBytes: 64 } });
  const list = { hash: 2 ** 53 - 1, postings: Float64Array.of(2 ** 36 - 4097, 1) };
  expect(listsIn(spec, openPostings(spec, 0, encodePostings(spec, 0, [list])!)!)).toEqual([list]);
  expect(encodePostings(spec, 0, [list, list, list])).toBeUndefined();
});
