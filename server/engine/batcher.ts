/** Queries that wait for the same table share one turn of the engine. No timer holds any back. */
import type { Bytes } from '../../protocol/bytes.ts';
import type { Request } from './addon.ts';
import type { Engine } from './engine.ts';
import type { PreparedTable } from './prepared-table.ts';

export interface Waiting<Job, Result> {
  job: Job;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** Settles each of the batch. If it throws, those that it has not settled fail with that. */
type Run<Job, Result> = (batch: Waiting<Job, Result>[]) => Promise<void>;

interface Batch<Job, Result> {
  members: (Waiting<Job, Result> & { signal: AbortSignal | undefined })[];
  room: number;
}

export class Batcher<Job, Result> {
  private readonly engine: Engine;
  private readonly run: Run<Job, Result>;
  /** The batch that is in the engine's queue and may still be joined. */
  private open: Batch<Job, Result> | undefined;

  constructor(engine: Engine, run: Run<Job, Result>) {
    this.engine = engine;
    this.run = run;
  }

  /** `size` is the job's share of a batch's `capacity`. A job that exceeds it runs alone. */
  submit(job: Job, size: number, capacity: number, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      let batch = this.open;
      if (batch && size <= batch.room) this.engine.join();
      else batch = this.queue(capacity);
      batch.members.push({ job, resolve, reject, signal });
      batch.room -= size;
    });
  }

  /** Makes later jobs queue behind whatever the engine is given next. */
  seal(): void {
    this.open = undefined;
  }

  private queue(capacity: number): Batch<Job, Result> {
    this.engine.requireRoom();
    const batch: Batch<Job, Result> = { members: [], room: capacity };
    void this.engine.inTurnAlways(() => this.start(batch));
    return (this.open = batch);
  }

  private async start(batch: Batch<Job, Result>): Promise<void> {
    if (this.open === batch) this.seal();
    this.engine.leave(batch.members.length - 1);
    for (const { signal, reject } of batch.members) if (signal?.aborted) reject(signal.reason);
    const present = batch.members.filter(({ signal }) => !signal?.aborted);
    try {
      if (present.length > 0) await this.run(present);
    } catch (error) {
      for (const { reject } of present) reject(error);
    }
  }
}

/** One pass for all the jobs. One whose requests cannot be made, or are bad, fails alone. */
export async function answerTogether<Job>(
  table: PreparedTable,
  batch: Waiting<Job, Bytes[]>[],
  requestsOf: (job: Job) => Request[],
): Promise<void> {
  const admitted = batch.flatMap((waiting) => {
    try {
      return [{ ...waiting, requests: requestsOf(waiting.job) }];
    } catch (error) {
      waiting.reject(error);
      return [];
    }
  });
  if (admitted.length === 0) return;
  const outcomes = await table.answerEach(admitted.flatMap(({ requests }) => requests));
  for (const { requests, resolve, reject } of admitted) {
    const own = outcomes.splice(0, requests.length);
    const replies = own.filter((outcome) => outcome instanceof Uint8Array);
    if (replies.length === own.length) resolve(replies);
    else reject(own.find((outcome) => outcome instanceof Error));
  }
}
