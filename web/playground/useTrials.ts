import { useEffect, useRef, useState } from 'react';
import { runTrial, type Trial } from './trial.ts';

export interface Trials {
  /** The key of the latest run. */
  key: string | undefined;
  byDataset: ReadonlyMap<string, Trial>;
  busy: boolean;
  run: (key: string) => void;
  /** Adds a scheme that was passed over for its set-up. */
  runLarge: (name: string) => void;
  cancel: () => void;
}

const isPending = ({ state }: Trial): boolean => state === 'queued' || state === 'running';

/** The datasets take turns, so that no scheme's time includes another's. */
export function useTrials(names: readonly string[]): Trials {
  const [key, setKey] = useState<string>();
  const [byDataset, setByDataset] = useState<ReadonlyMap<string, Trial>>(new Map());
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  async function start(asked: string, queue: readonly string[], large: boolean): Promise<void> {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    const reporter = (name: string) => (trial: Trial) => {
      if (!signal.aborted) setByDataset((all) => new Map(all).set(name, trial));
    };
    setKey(asked);
    for (const name of queue) reporter(name)({ state: 'queued' });
    for (const name of queue) {
      if (!signal.aborted) await runTrial(name, { key: asked, signal, large }, reporter(name));
    }
  }

  return {
    key,
    byDataset,
    busy: [...byDataset.values()].some(isPending),
    run: (asked) => void start(asked, names, false),
    runLarge: (name) => void start(key ?? '', [name], true),
    cancel() {
      running.current?.abort();
      setByDataset((all) => new Map([...all].filter(([, trial]) => !isPending(trial))));
    },
  };
}
