/** How many stored keys one `get` fetches. `Fanout`, in kinds/types.ts, says which. */
import { BlindfetchError } from './errors.ts';
import { keyRulesFor } from './kinds/index.ts';
import { LIMITS } from './limits.ts';
import type { Manifest } from './manifest.ts';

export function widthOf({ kind, keyOptions }: Pick<Manifest, 'kind' | 'keyOptions'>): number {
  const width = keyRulesFor(kind).fanout?.width(keyOptions) ?? 1;
  if (Number.isInteger(width) && width >= 1 && width <= LIMITS.width) return width;
  throw new BlindfetchError(
    'MANIFEST_INVALID',
    `The manifest cannot be used: "keyOptions" does not ask for 1 to ${LIMITS.width} keys a lookup.`,
  );
}
