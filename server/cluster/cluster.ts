/** One member's view of the cluster, which coordinators and workers share. */
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import { nanos } from '@nats-io/transport-node';
import { messageOf } from '../../protocol/errors.ts';
import type { Log } from '../log.ts';
import { Blobs } from './blobs.ts';
import { Nats, type NatsOptions } from './connection.ts';
import type { Spread, TableRef } from './entries.ts';
import { Journal } from './journal.ts';
import { CLUSTER_LIMITS } from './limits.ts';
import { Members, type Report } from './members.ts';
import { place } from './placement.ts';
import { Retention } from './retention.ts';
import { Rpc } from './rpc.ts';

/** A NATS server that is starting may deny a stream for a moment. */
const LOST_BEATS = 10;

export class Cluster {
  readonly id: string;
  readonly nats: Nats;
  readonly rpc: Rpc;
  readonly members: Members;
  readonly journal: Journal;
  /** Clients' uploads, by their scope and id. */
  readonly keys: Blobs;
  readonly log: Log;
  /** `change`: of the members or the journal. It also comes with each beat. `lost`: JetStream
   * lacks entries that we have read, so nothing that we hold can be trusted to match it. */
  readonly events = new EventEmitter<{ change: []; lost: [] }>().setMaxListeners(0);
  private report: () => Report = () => ({ role: 'left' });
  private beats: NodeJS.Timeout | undefined;
  private upkeep: Promise<void> | undefined;
  private lastFault = '';
  private lostBeats = 0;

  private constructor(id: string, nats: Nats, log: Log) {
    this.id = id;
    this.nats = nats;
    this.log = log;
    this.rpc = new Rpc(nats, id, log);
    this.members = new Members(nats, id, this.changed);
    this.journal = new Journal(nats, id, this.changed);
    this.keys = new Blobs(nats, 'keys');
  }

  /** Reads the journal, unseen by the others. */
  static async connect(options: NatsOptions, log: Log): Promise<Cluster> {
    const id = `${hostname().replace(/\W/g, '-').slice(0, 40)}-${randomBytes(4).toString('hex')}`;
    const cluster = new Cluster(id, await Nats.connect(options, id, log), log);
    await cluster.orLeave(async () => {
      await cluster.journal.create();
      await cluster.journal.catchUp();
    });
    return cluster;
  }

  /** Where keys exceed `maxBytes`, JetStream drops the oldest. */
  createKeyStream(maxBytes: number): Promise<void> {
    const limits = { max_bytes: maxBytes, max_age: nanos(CLUSTER_LIMITS.keysMaxAgeMs) };
    return this.orLeave(() => this.nats.requireStream('keys', { ...limits, allow_direct: true }));
  }

  /** Becomes a member. `report` is asked for the present state at each beat. */
  async join(report: () => Report): Promise<void> {
    this.report = report;
    await this.orLeave(() => this.nats.persist('list us', () => this.members.renew(report())));
    this.announce();
    const retention = new Retention(this);
    this.beats = setInterval(() => {
      this.members.age();
      this.announce();
      this.changed();
      this.upkeep ??= this.keepUp(retention).finally(() => (this.upkeep = undefined));
    }, CLUSTER_LIMITS.beatMs);
  }

  /** Tells the others of a change now, ahead of the next beat. */
  announce(): void {
    this.members.broadcast(this.report());
  }

  readonly changed = (): void => void this.events.emit('change');

  /** Checks at each change. Throws where `signal` aborts or this member leaves. */
  async until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!condition()) {
      this.nats.closed.throwIfAborted();
      await once(this.events, 'change', { signal });
    }
  }

  /** The workers that should hold each of a table's shards. */
  placementOf({ id, shards }: TableRef, { replicas }: Spread): string[][] {
    const workers = this.members.workers.filter(({ report }) => !report.draining);
    return place(
      id,
      shards.length,
      replicas,
      workers.map((worker) => worker.id),
    );
  }

  /** The oldest version of a dataset that any coordinator may still ask for. */
  oldestInUse(dataset: string): number {
    const used = this.members.coordinators.map(({ report }) => report.using[dataset] ?? Infinity);
    return Math.min(this.journal.of(dataset).version, ...used);
  }

  async leave(): Promise<void> {
    if (this.nats.closed.aborted) return;
    clearInterval(this.beats);
    this.report = () => ({ role: 'left' });
    if (this.beats) await this.members.leave();
    await this.nats.close();
    this.changed();
  }

  private async orLeave(step: () => Promise<unknown>): Promise<void> {
    try {
      await step();
    } catch (error) {
      await this.leave();
      throw error;
    }
  }

  private async keepUp(retention: Retention): Promise<void> {
    try {
      await this.members.renew(this.report());
      this.lostBeats = (await this.journal.isIntact()) ? 0 : this.lostBeats + 1;
      if (this.lostBeats === LOST_BEATS) {
        this.log("JetStream has lost the cluster's journal, so this member must start again.", {
          level: 'error',
        });
        this.events.emit('lost');
      }
      if (this.lostBeats > 0) return;
      await this.journal.catchUp();
      await retention.sweep();
      this.lastFault = '';
    } catch (error) {
      const fault = messageOf(error);
      const isNews = fault !== this.lastFault && !this.nats.closed.aborted;
      if (isNews) this.log(`JetStream does not answer: ${fault}`, { level: 'warn' });
      this.lastFault = fault;
    }
  }
}
