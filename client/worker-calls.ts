/** What passes between the page and the worker. */
import type { DatasetSummary } from '../protocol/manifest.ts';
import type { ErrorCode } from '../protocol/errors.ts';
import type { LookupCost, LookupResult, Progress } from './types.ts';

/** Errors travel as values, since cloning one loses its code. */
export type Outcome<T> = { value: T } | { code: ErrorCode; message: string };

/** Posted on the channel that carries results, so that it arrives before its call's result. */
export interface Notice {
  call: number;
  progress?: Progress;
  cost?: LookupCost;
}

/** `call` numbers a call, for its notices and for `abort`. */
export interface WorkerApi {
  open(url: string, dataset: string): Promise<Outcome<DatasetSummary>>;
  prepare(call: number): Promise<Outcome<void>>;
  get(call: number, key: string, quick: boolean): Promise<Outcome<LookupResult>>;
  abort(call: number): void;
  close(): Promise<void>;
}
