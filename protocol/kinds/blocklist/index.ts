/** A blocklist stores a short digest of each entry, and a check looks up every form of a link. */
import { sha256 } from '@noble/hashes/sha2.js';
import { base64urlnopad, hex } from '@scure/base';
import { toUtf8 } from '../../bytes.ts';
import type { BlocklistValue, KeyOptions, KeyRules } from '../types.ts';
import { canonicalise } from './canonical.ts';
import { formsOf, HOST_FORMS, isWholeHost, PATH_FORMS, spell } from './forms.ts';

/** Against 2^30 entries, one of 30 forms matches by chance with a probability below 2^-61. */
const DIGEST_BYTES = 12;

/** The value of an entry that has no reason: the shortest JSON. */
export const LISTED = 1;

export const HOSTS_ONLY: KeyOptions = { entries: 'hosts' };
export const ANY_URL: KeyOptions = { entries: 'urls' };

const WIDTHS = new Map([
  [HOSTS_ONLY.entries, HOST_FORMS],
  [ANY_URL.entries, HOST_FORMS * PATH_FORMS],
]);

export function keyOfDigest(digest: Uint8Array): string {
  return `~${base64urlnopad.encode(digest.subarray(0, DIGEST_BYTES))}`;
}

const keyOfForm = (form: string): string => keyOfDigest(sha256(toUtf8(form)));

/** The key of text that is hashed already: a form's SHA-256 in hex, or a key as it is stored. */
export function hashedKey(text: string): string | undefined {
  if (/^~[\w-]{16}$/.test(text)) return text;
  if (!/^[0-9a-f]{64}$/i.test(text)) return undefined;
  return keyOfDigest(hex.decode(text.slice(0, 2 * DIGEST_BYTES)));
}

/** Each form of `input` that the list could hold, by its key. */
function formsByKey(input: string, options: KeyOptions): Map<string, string> {
  const key = hashedKey(input.trim());
  if (key !== undefined) return new Map([[key, input.trim()]]);
  const forms = formsOf(canonicalise(input), options.entries === ANY_URL.entries);
  return new Map(forms.map((form) => [keyOfForm(form), form]));
}

export const blocklistKeys: KeyRules = {
  normalise: (input) => hashedKey(input.trim()) ?? keyOfForm(spell(canonicalise(input))),
  fanout: {
    width: ({ entries }) => WIDTHS.get(entries) ?? NaN,
    expand(input, options) {
      const forms = formsByKey(input, options);
      const combine = (values: ReadonlyMap<string, unknown>): BlocklistValue | undefined => {
        const [key, matched] = [...forms].find(([stored]) => values.has(stored)) ?? [];
        if (key === undefined || matched === undefined) return undefined;
        const reason = values.get(key);
        return typeof reason === 'string' ? { matched, reason } : { matched };
      };
      return { keys: [...forms.keys()], combine };
    },
    widen: (input, options) =>
      hashedKey(input.trim()) === undefined && isWholeHost(canonicalise(input)) ? options : ANY_URL,
  },
};
