/** From a key to what a scheme is asked for: a row's number or, for a keyed scheme, a digest. */
import { base64, hex } from '@scure/base';
import { BlindfetchError } from './errors.ts';
import { dataBytesOf, filterRow } from './filter.ts';
import { hashKey, type KeyHash, mix } from './key-hash.ts';
import { keyRulesFor } from './kinds/index.ts';
import type { KeyRules } from './kinds/types.ts';
import type { LayoutSpec, Manifest } from './manifest.ts';

export const MAX_PROBES = 64;
/** The separator of a row that has turned no entry away. Signatures are below it. */
export const OPEN_ROW = 255;

export interface Layout {
  readonly spec: LayoutSpec;
  readonly rules: KeyRules;
  /** Whether the scheme matches digests, and so answers an absent one with no row at all. */
  readonly keyed: boolean;
  /** Names the one row in which this part of the key's value can be. */
  selectorOf(key: string, part: number): bigint;
}

export function probeRow(low: number, high: number, probe: number, rows: number): number {
  return mix(mix(low + probe) ^ high) % rows;
}

export function probeSignature(low: number, high: number, probe: number): number {
  return mix(mix(high + probe) + low) % OPEN_ROW;
}

/**
 * Separator hashing (Larson and Kajla). A key has a sequence of probes, each a row and a signature,
 * and lives in the first row whose separator exceeds the signature.
 */
function rowOf({ low, high }: KeyHash, separators: Uint8Array): number {
  let found = 0;
  // Backwards through every probe, so that the time taken does not follow the key.
  for (let probe = MAX_PROBES - 1; probe >= 0; probe--) {
    const row = probeRow(low, high, probe, separators.length);
    if (probeSignature(low, high, probe) < (separators[row] ?? 0)) found = row;
  }
  return found;
}

/** Never zero, which marks an empty row. */
export function digestOf({ low, high }: KeyHash): bigint {
  return (BigInt(high) << 32n) | BigInt(low) || 1n;
}

function invalid(cause: string): BlindfetchError {
  return new BlindfetchError('MANIFEST_INVALID', `The manifest cannot be used: ${cause}.`);
}

function decodeSeparators({ separators = '', rows }: LayoutSpec): Uint8Array {
  try {
    const decoded = base64.decode(separators);
    if (decoded.length === rows) return decoded;
  } catch {
    // Not base64: reported below, as a wrong length is.
  }
  throw invalid('"layout.separators" does not hold one byte per row');
}

function checkFilter({ layout, falsePositiveRate }: Manifest, rules: KeyRules, keyed: boolean) {
  const fits = (layout.filter?.bits ?? 0) <= 8 * dataBytesOf(layout.rowBytes);
  if (fits && rules.mayBeFilter && falsePositiveRate && !keyed && !layout.indirect) return;
  throw invalid('"layout.filter" does not suit the rest of it');
}

/** `keyed` comes from the scheme, and the manifest must agree with it. */
export function openLayout(manifest: Manifest, keyed: boolean): Layout {
  const { kind, layout: spec } = manifest;
  const rules = keyRulesFor(kind);
  const salt = hex.decode(spec.salt);
  if (spec.filter) {
    checkFilter(manifest, rules, keyed);
    const selectorOf = (key: string, probe: number): bigint =>
      BigInt(filterRow(hashKey(salt, rules, key, 0), probe, spec.rows));
    return { spec, rules, keyed, selectorOf };
  }
  if (keyed && (spec.parts !== 1 || spec.separators !== undefined)) {
    throw invalid('a keyed scheme has one part and no separators');
  }
  const separators = keyed ? undefined : decodeSeparators(spec);
  const selectorOf = (key: string, part: number): bigint => {
    const hash = hashKey(salt, rules, key, part);
    return separators ? BigInt(rowOf(hash, separators)) : digestOf(hash);
  };
  return { spec, rules, keyed, selectorOf };
}
