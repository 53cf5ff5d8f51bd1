/** How far a long job has come, for a progress bar. */
export interface Step {
  label: string;
  done: number;
  /** Unknown for a pipe. */
  total: number | undefined;
  /** Without one, only the share that is done means something. */
  unit?: 'bytes' | 'records';
}

export type OnStep = (step: Step) => void;

/** Announces a step, and returns the listener for the share of it that is done. */
export function begin(label: string, onStep: OnStep | undefined): (fraction: number) => void {
  const report = (done: number): void => onStep?.({ label, done, total: 1 });
  report(0);
  return report;
}
