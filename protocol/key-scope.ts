import { sha256 } from '@noble/hashes/sha2.js';
import { hex } from '@scure/base';
import { toUtf8 } from './bytes.ts';
import { type Manifest, parameterText } from './manifest.ts';

/** Names all that a client's keys depend on. They stay good across layouts of one scope. */
export function keyScopeOf({ name, scheme, parameters }: Manifest, keyBytes: number): string {
  const sorted = parameterText(parameters).split(',').sort().join(',');
  return hex.encode(sha256(toUtf8([name, scheme, sorted, keyBytes].join('\n'))).subarray(0, 16));
}
