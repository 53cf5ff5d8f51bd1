import { useState } from 'react';
import type {
  FileInfo,
  LookupCost,
  Progress,
  SentQuery,
  SizeClass,
} from '../../../client/browser.ts';
import { recordObservation } from '../../hooks/useMeasurements.ts';
import { connectionTo } from '../../server.ts';
import { ArrivingFile } from './arriving-file.ts';

type Step =
  | { state: 'arriving'; progress?: Progress }
  | { state: 'arrived' | 'stopped' }
  | { state: 'failed'; error: unknown };

export type Download = Step & {
  id: number;
  file: ArrivingFile;
  sizeClass: SizeClass;
  stop: () => void;
};

const now = (): number => performance.timeOrigin + performance.now();

let downloads = 0;

async function receive(
  dataset: string,
  file: ArrivingFile,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
): Promise<void> {
  const [costs, queries, startedAt] = [[] as LookupCost[], [] as SentQuery[], now()];
  const stream = (await connectionTo(dataset)).stream(file.info.name, {
    signal,
    onProgress,
    onCost: (cost) => costs.push(cost),
    onSent: (sent) => queries.push(...sent),
  });
  // Safari cannot iterate over a stream.
  await stream.pipeTo(new WritableStream({ write: file.add.bind(file) }));
  for (const cost of costs)
    recordObservation(dataset, { cost, queries, startedAt, endedAt: now() });
}

/**
 * The latest download. Choosing another file, or another page, does not end the one before: people
 * do that when a file has played to its end, and the server would learn where that is.
 */
export function useDownload(
  dataset: string,
  onFailure: (error: unknown) => void,
): [Download | undefined, (info: FileInfo, sizeClass: SizeClass) => void] {
  const [download, setDownload] = useState<Download>();

  function start(info: FileInfo, sizeClass: SizeClass): void {
    const controller = new AbortController();
    const stop = controller.abort.bind(controller, undefined);
    const fixed = { id: ++downloads, file: new ArrivingFile(info), sizeClass, stop };
    const report = (step: Step): void => {
      setDownload((shown) => (shown?.id === fixed.id ? { ...fixed, ...step } : shown));
    };
    setDownload({ ...fixed, state: 'arriving' });
    receive(dataset, fixed.file, controller.signal, (progress) => {
      report({ state: 'arriving', progress });
    }).then(
      () => {
        report({ state: 'arrived' });
      },
      (error: unknown) => {
        report(controller.signal.aborted ? { state: 'stopped' } : { state: 'failed', error });
        onFailure(error);
      },
    );
  }

  return [download, start];
}
