import { useSyncExternalStore } from 'react';
import type { LookupCost, Setup } from '../../client/browser.ts';
import { createStore } from '../store.ts';

/** What this tab has learnt of one dataset's costs. None of it depends on a key. */
export interface Measurements {
  setup?: Setup;
  latest?: LookupCost;
  /** The last lookup that uploaded keys or downloaded a hint. */
  settingUp?: LookupCost;
}

const byDataset = createStore<ReadonlyMap<string, Measurements>>(new Map());

export function recordMeasurements(dataset: string, news: Measurements): void {
  const all = byDataset.get();
  byDataset.set(new Map(all).set(dataset, { ...all.get(dataset), ...news }));
}

export function useMeasurements(): ReadonlyMap<string, Measurements> {
  return useSyncExternalStore(byDataset.subscribe, byDataset.get);
}
