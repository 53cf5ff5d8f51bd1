/** A small table under every scheme that suits it, for the playground. */
import { native } from '../../server/engine/addon.ts';
import type { Demo } from './types.ts';

const FIRST_SCHEME = 'packed';
/** It holds records of one byte. */
const UNSUITED = 'double';

const LANGUAGES = { Arabic: 'ar', Chinese: 'zh', French: 'fr', Russian: 'ru', Spanish: 'es' };
const LETTERS = Array.from({ length: 26 }, (_, i) => String.fromCharCode(65 + i));
/** Unions, and codes for tests and for the unknown. */
const NO_PLACE = /^(?:EU|EZ|QO|UN|X[AB]|ZZ)$/;

/** From the Unicode CLDR data that Node carries. */
function countryLines(): string {
  const namer = (language: string): Intl.DisplayNames =>
    new Intl.DisplayNames(language, { type: 'region', fallback: 'none' });
  const english = namer('en');
  const others = Object.entries(LANGUAGES).map(([label, code]) => [label, namer(code)] as const);
  return LETTERS.flatMap((first) => LETTERS.map((second) => first + second))
    .filter((code) => english.of(code) && !NO_PLACE.test(code))
    .filter((code) => new Intl.Locale(`und-${code}`).region === code)
    .map((code) => {
      const names = Object.fromEntries(others.map(([label, names]) => [label, names.of(code)]));
      return `${JSON.stringify({ name: english.of(code), Code: code, ...names })}\n`;
    })
    .join('');
}

export const countries: Demo = {
  name: 'countries',
  kind: 'kv',
  schemes: [
    FIRST_SCHEME,
    ...native((addon) => addon.schemes()).filter(
      (name) => name !== FIRST_SCHEME && name !== UNSUITED,
    ),
  ],
  flags: ['--key', 'name'],
  parts: [
    {
      file: 'countries.jsonl',
      make: () => Promise.resolve(countryLines()),
      source: 'Unicode CLDR, as Node.js carries it',
      licence: 'Unicode License',
      description: 'Countries and territories by their English names, in five more languages.',
      examples: ['Iceland', 'Kenya', 'New Zealand'],
    },
  ],
};
