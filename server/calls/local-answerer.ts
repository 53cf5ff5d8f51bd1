/** Answers from a table in this process. */
import type { Bytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { parameterText } from '../../protocol/manifest.ts';
import { type Handle, native, nativeAsync } from '../engine/addon.ts';
import { costsOf, type TableSpec } from '../engine/schemes.ts';
import type { Answerer, Deliver } from './answerer.ts';

/** Node runs four native jobs at once, and one is left for lookups and files. */
const MAX_LANES = 3;

interface Enrolment {
  keys?: Handle<'keys'>;
  selection?: Handle<'selection'>;
}

function release(...handles: (Handle<string> | undefined)[]): void {
  native((addon) => {
    for (const handle of handles) if (handle) addon.release(handle);
  });
}

export class LocalAnswerer implements Answerer {
  private readonly table: Handle<'table'>;
  private readonly keyBytes: number;
  /** Answers are small, so clients run side by side rather than each on every thread. */
  private readonly lanes: number;
  private readonly rounds = new Map<number, Map<number, Enrolment>>();
  /** Dropped, but perhaps still in use by the subround that is running. */
  private readonly retired: Enrolment[] = [];
  private enrolling: Promise<unknown> = Promise.resolve();
  private answering: Promise<unknown> | undefined;

  constructor(spec: TableSpec, threads: number) {
    const { scheme, rows, rowBytes, parameters } = spec;
    this.keyBytes = costsOf(spec).keyBytes;
    this.lanes = Math.min(threads, MAX_LANES);
    this.table = native((addon) => {
      const pool = addon.createPool(Math.floor(threads / this.lanes));
      const table = addon.openTable(scheme, rows, rowBytes, parameterText(parameters), pool);
      addon.release(pool);
      return table;
    });
  }

  /** One at a time, and between subrounds, so that a crowd of new queries makes none late. */
  enrol(client: number, round: number, upload: Bytes): Promise<void> {
    const enrolment: Enrolment = {};
    const clients = this.rounds.get(round) ?? new Map<number, Enrolment>();
    const before = clients.get(client);
    if (before) this.retire(before);
    this.rounds.set(round, clients.set(client, enrolment));
    const wanted = (): boolean => this.rounds.get(round)?.get(client) === enrolment;
    const done = this.enrolling.then(async () => {
      await this.answering?.catch(() => undefined);
      if (!wanted()) return;
      const made = await this.select(upload);
      if (wanted()) Object.assign(enrolment, made);
      else this.retire(made);
    });
    this.enrolling = done.catch(() => undefined);
    return done;
  }

  leave(client: number): void {
    for (const clients of this.rounds.values()) {
      const enrolment = clients.get(client);
      clients.delete(client);
      if (enrolment) this.retire(enrolment);
    }
  }

  async answer(round: number, rows: Bytes, deliver: Deliver): Promise<void> {
    this.forgetBefore(round);
    try {
      await (this.answering = this.answerAll(round, rows, deliver));
    } finally {
      this.answering = undefined;
      this.retire();
    }
  }

  async close(): Promise<void> {
    this.forgetBefore(Infinity);
    await Promise.allSettled([this.enrolling, this.answering]);
    release(this.table);
  }

  private async select(upload: Bytes): Promise<Enrolment> {
    const { table, keyBytes } = this;
    const keys = keyBytes
      ? await nativeAsync((addon) => addon.loadKeys(table, upload.subarray(0, keyBytes)))
      : undefined;
    try {
      const query = upload.subarray(keyBytes);
      return { keys, selection: await nativeAsync((addon) => addon.select(table, keys, query)) };
    } catch (error) {
      release(keys);
      throw error;
    }
  }

  private async answerAll(round: number, rows: Bytes, deliver: Deliver): Promise<void> {
    const { table } = this;
    const waiting = [...(this.rounds.get(round) ?? [])].values();
    await nativeAsync((addon) => addon.writeRows(table, 0, rows));
    await nativeAsync((addon) => addon.commit(table));
    const lane = async (): Promise<void> => {
      for (const [client, { selection }] of waiting) {
        if (!selection) continue;
        deliver(client, await nativeAsync((addon) => addon.answerSelection(table, selection)));
      }
    };
    const lanes = await Promise.allSettled(Array.from({ length: this.lanes }, lane));
    const failed = lanes.find((outcome) => outcome.status === 'rejected');
    if (failed) throw new BlindfetchError('INTERNAL', String(failed.reason));
  }

  private forgetBefore(round: number): void {
    for (const [earlier, clients] of this.rounds) {
      if (earlier >= round) continue;
      this.rounds.delete(earlier);
      for (const enrolment of clients.values()) this.retire(enrolment);
    }
  }

  private retire(...enrolments: Enrolment[]): void {
    this.retired.push(...enrolments);
    if (this.answering) return;
    for (const { keys, selection } of this.retired.splice(0)) release(selection, keys);
  }
}
