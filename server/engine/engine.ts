import { availableParallelism } from 'node:os';
import { BlindfetchError } from '../../protocol/errors.ts';
import { Serial } from '../serial.ts';
import { type Handle, native } from './addon.ts';

export const DEFAULT_MAX_WAITING = 256;

/** The threads that answer queries, and the queue for them. Each answer gets all of the threads. */
export class Engine {
  readonly threads: number;
  readonly pool: Handle<'pool'>;
  readonly maxWaiting: number;
  waiting = 0;
  /** The time of all the turns that have ended. */
  busyMs = 0;
  private readonly turns = new Serial();

  constructor(threads = availableParallelism(), maxWaiting = DEFAULT_MAX_WAITING) {
    this.maxWaiting = maxWaiting;
    this.threads = threads;
    this.pool = native((addon) => addon.createPool(threads));
  }

  get isa(): string {
    return native((addon) => addon.isa());
  }

  requireRoom(): void {
    if (this.waiting < this.maxWaiting) return;
    throw new BlindfetchError('OVERLOADED', 'The server has too much work; try again shortly.');
  }

  /** Counts a request that shares another's turn as waiting, until `leave`. */
  join(): void {
    this.requireRoom();
    this.waiting++;
  }

  leave(requests: number): void {
    this.waiting -= requests;
  }

  /** Runs `job` after those before it, unless `signal` has aborted by then. */
  async inTurn<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    this.requireRoom();
    return this.inTurnAlways(() => {
      signal?.throwIfAborted();
      return job();
    });
  }

  /** For work that may not be refused, such as showing a write that is already durable. */
  inTurnAlways<T>(job: () => Promise<T>): Promise<T> {
    this.waiting++;
    return this.turns.run(async () => {
      this.waiting--;
      const start = performance.now();
      try {
        return await job();
      } finally {
        this.busyMs += performance.now() - start;
      }
    });
  }
}
