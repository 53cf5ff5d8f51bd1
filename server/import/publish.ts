/** Swaps a finished draft in for the dataset, between two of that dataset's writes. */
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../protocol/errors.ts';
import type { Manifest } from '../../protocol/manifest.ts';
import { currentFile, flush, publishDraft } from '../store/folder.ts';
import { LOCK_RETRY_MS, Store } from '../store/store.ts';
import { moveTable } from '../store/table-cache.ts';

interface Target {
  data: string;
  name: string;
}

/** A damaged dataset may be replaced. One of a newer format is left alone. */
function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'UNSUPPORTED')) throw error;
    return undefined;
  }
}

function open(file: string | undefined): Store | undefined {
  return file === undefined ? undefined : unlessDamaged(() => Store.open(file));
}

const epochAfter = (store: Store | undefined): number =>
  (unlessDamaged(() => store?.epoch) ?? 0) + 1;

export function nextEpoch({ data, name }: Target): number {
  const store = open(currentFile(data, name));
  try {
    return epochAfter(store);
  } finally {
    store?.close();
  }
}

function swapIn(draft: Store, epoch: number): Manifest {
  const tested = { file: draft.db.name, manifest: draft.manifest };
  const manifest = { ...tested.manifest, epoch: Math.max(tested.manifest.epoch, epoch) };
  draft.manifest = manifest;
  draft.close();
  publishDraft(tested.file, (file) => {
    moveTable(tested, { file, manifest });
  });
  return manifest;
}

/** Holds the old dataset's write lock meanwhile, so no write goes to a file that is replaced. */
export async function publish(draft: Store, { data, name }: Target): Promise<Manifest> {
  flush(draft.db.name);
  for (;;) {
    const file = currentFile(data, name);
    const old = open(file);
    try {
      const busy = unlessDamaged(() => old?.tryLock()) === false;
      if (!busy && file === currentFile(data, name)) return swapIn(draft, epochAfter(old));
    } finally {
      old?.close();
    }
    await sleep(LOCK_RETRY_MS);
  }
}
