/** Reads what a visitor pastes. No error repeats any of it. */
import { hex } from '@scure/base';
import { hasCode } from '../../../protocol/errors.ts';
import { bitcoinKeys, looksSecret } from '../../../protocol/kinds/bitcoin.ts';
import { invalidKey } from '../../../protocol/kinds/key-text.ts';
import { readDescriptor } from './descriptor.ts';
import { looksLikeKey, readKey } from './keys.ts';
import type { AddressType, KeySource, Wallet } from './sources.ts';

const MAX_CHARACTERS = 100_000;
const MAX_RANGES = 20;
/** The shortest seed phrase has twelve words, and a copy may have missed one. */
const SEED_WORDS = 11;

const SECRET =
  'this looks like a private key or seed phrase, so it was not used. Whoever sees it can take ' +
  'the coins: never enter it into a web page. Enter an address or a public key (xpub) instead';

/** A payment URI, or a run of anything but separators, which count only outside brackets. */
const ENTRY = /bitcoin:[^\s?,;]*\?\S*|(?:\([^)]*\)?|<[\d;]*>|[^\s,;"`])+/gi;

/** Wallets export descriptors with comment lines. */
const uncommented = (text: string): string => text.replace(/^[ \t]*#.*/gm, '');

export function holdsSecret(input: string): boolean {
  const text = uncommented(input);
  const words = text
    .split(/[\s,;"]+/)
    .filter((word) => /^(?:\d+[.):]?)?[\p{L}\p{M}]{1,12}\.?$/u.test(word));
  // In tr(), 64 hexadecimal digits are a public key.
  const pieces = text.replace(/\btr\((?:\[[^\]]{0,200}\])?[0-9a-f]{64}\)/gi, '').split(/\W+/);
  return words.length >= SEED_WORDS || pieces.some(looksSecret);
}

function readEntry(entry: string, fallback: AddressType): (Wallet & { guessed?: boolean })[] {
  if (/^\w+\(/.test(entry)) return readDescriptor(entry.replace(/\s/g, ''));
  if (looksLikeKey(entry)) return [readKey(entry, { fallback })];
  return [{ singles: [bitcoinKeys.normalise(entry.replace(/^'(.*)'$/, '$1'), {})], ranges: [] }];
}

function distinct<T extends string | KeySource>(sources: T[]): T[] {
  const idOf = (source: string | KeySource): string =>
    typeof source === 'string'
      ? source
      : [source.type, hex.encode(source.publicKey), source.chainCode, source.path].join(' ');
  return [...new Map(sources.map((source) => [idOf(source), source])).values()];
}

/** `guessed` says that `fallback` was used, for a key that does not name its type of address. */
export function readWallet(text: string, fallback: AddressType): Wallet & { guessed: boolean } {
  if (text.length > MAX_CHARACTERS) throw invalidKey('the text is too long; paste less at a time');
  if (holdsSecret(text)) throw invalidKey(SECRET);
  const entries = uncommented(text).match(ENTRY) ?? [];
  if (entries.length === 0) throw invalidKey('the box is empty; enter an address or a public key');
  const parts = entries.flatMap((entry, i) => {
    try {
      return readEntry(entry, fallback);
    } catch (error) {
      if (entries.length === 1 || !hasCode(error, 'INVALID_KEY')) throw error;
      throw invalidKey(`entry ${i + 1} of ${entries.length}: ${error.message}`);
    }
  });
  const ranges = distinct(parts.flatMap((part) => part.ranges));
  if (ranges.length > MAX_RANGES)
    throw invalidKey('there are too many keys; enter fewer at a time');
  const singles = distinct(parts.flatMap((part) => part.singles));
  return { singles, ranges, guessed: parts.some((part) => part.guessed) };
}

/** The address, where the wallet is no more than that. */
export function loneAddress({ singles: [only, other], ranges }: Wallet): string | undefined {
  return typeof only === 'string' && !other && ranges.length === 0 ? only : undefined;
}
