import { LRUCache } from 'lru-cache';
import { formatBytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { type Handle, native } from './addon.ts';

export const DEFAULT_KEY_CACHE_BYTES = 512 << 20;
/** What an entry costs beside its keys, so that empty ones are bounded too. */
const ENTRY_OVERHEAD = 4096;

function release(keys: Handle<'keys'>): void {
  native((addon) => {
    addon.release(keys);
  });
}

export function unknownKeys(): BlindfetchError {
  return new BlindfetchError(
    'KEYS_UNKNOWN',
    'The server does not hold the keys that the query names. Upload them again.',
  );
}

/** Clients' uploaded keys, for all datasets. The least recently used go first. */
export class KeyCache {
  private readonly cache: LRUCache<string, Handle<'keys'>>;

  constructor(maxBytes = DEFAULT_KEY_CACHE_BYTES) {
    this.cache = new LRUCache({ maxSize: maxBytes, dispose: release });
  }

  get bytes(): number {
    return this.cache.calculatedSize;
  }

  get maxBytes(): number {
    return this.cache.maxSize;
  }

  get(scope: string, keyId: string): Handle<'keys'> | undefined {
    return this.cache.get(`${scope}/${keyId}`);
  }

  add(scope: string, keyId: string, keys: Handle<'keys'>, bytes: number): void {
    const size = bytes + ENTRY_OVERHEAD;
    if (size > this.cache.maxSize) {
      release(keys);
      throw new BlindfetchError(
        'DATASET_UNAVAILABLE',
        `One client's keys take ${formatBytes(size)}, more than the server's whole key cache. ` +
          'Its operator must raise --key-cache.',
      );
    }
    this.cache.set(`${scope}/${keyId}`, keys, { size });
  }

  dropScope(scope: string): void {
    for (const name of [...this.cache.keys()]) {
      if (name.startsWith(`${scope}/`)) this.cache.delete(name);
    }
  }
}
