/** What the local commands do to the datasets of a folder. */
import { statSync } from 'node:fs';
import { BlindfetchError, hasCode } from '../../protocol/errors.ts';
import { companionsOf, currentFile, datasetNames, removeGenerations } from './folder.ts';
import { Store } from './store.ts';

export function requireFile(data: string, name: string): string {
  const file = currentFile(data, name);
  if (file !== undefined) return file;
  const names = datasetNames(data);
  const known = names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none; check --data.';
  throw new BlindfetchError('DATASET_UNKNOWN', `${data} has no dataset named "${name}". ${known}`);
}

export function openDataset(data: string, name: string): Store {
  for (;;) {
    const file = requireFile(data, name);
    try {
      return Store.open(file);
    } catch (error) {
      // An import may have replaced the file just now.
      if (currentFile(data, name) === file) throw error;
    }
  }
}

export function readDataset<T>(data: string, name: string, read: (store: Store) => T): T {
  const store = openDataset(data, name);
  try {
    return read(store);
  } finally {
    store.close();
  }
}

/** Of the store, its log and its cached table. */
export function diskBytes(file: string): number {
  const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return companionsOf(file).reduce((sum, path) => sum + sizeOf(path), 0);
}

/** A damaged dataset may be removed. One of a newer format is left alone. */
export function checkRemovable(data: string, name: string): void {
  try {
    openDataset(data, name).close();
  } catch (error) {
    if (!hasCode(error, 'STORE_UNREADABLE')) throw error;
  }
}

export function removeDataset(data: string, name: string): void {
  checkRemovable(data, name);
  removeGenerations(data, name);
}
