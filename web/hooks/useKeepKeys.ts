import { useSyncExternalStore } from 'react';
import { hasAgreed, watchOtherTabs } from '../consent.ts';
import { chooseToKeepKeys } from '../server.ts';
import { createStore } from '../store.ts';

export interface KeepKeys {
  agreed: boolean;
  /** Whether the browser's storage failed at the last choice. */
  refused: boolean;
  choose: (agreed: boolean) => void;
}

/** The dataset whose last choice failed. Setting it also has each checkbox read its choice again. */
const refusal = createStore<string | undefined>(undefined);

watchOtherTabs(() => {
  refusal.set(undefined);
});

export function useKeepKeys(dataset: string): KeepKeys {
  return {
    agreed: useSyncExternalStore(refusal.subscribe, () => hasAgreed(dataset)),
    refused: useSyncExternalStore(refusal.subscribe, refusal.get) === dataset,
    choose(agreed) {
      chooseToKeepKeys(dataset, agreed).catch(() => {
        refusal.set(dataset);
      });
      refusal.set(undefined);
    },
  };
}
