/**
 * The stream that orders every dataset's imports and writes. JetStream agrees on the order. Entries
 * name what they follow, and readers skip one that came too late: NATS's own conditional publish can
 * accept two rivals on a replicated stream in version 2.9, and cannot say whether a lost
 * acknowledgement was of a stored message.
 */
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { BlindfetchError } from '../../protocol/errors.ts';
import { Serial } from '../serial.ts';
import { Blobs, storageFault } from './blobs.ts';
import { isMissingStream, type Nats } from './connection.ts';
import { pack, unpack } from './encoding.ts';
import {
  type Changes,
  type Entry,
  type Event,
  JOURNAL_FORMAT,
  type Step,
  type Write,
} from './entries.ts';
import { ClusterFault, forgotten } from './fault.ts';
import { History } from './history.ts';

const CACHE_BYTES = 32 << 20;

export class Journal {
  readonly blobs: Blobs;
  /** The last entry that has been read, of any dataset. */
  version = 0;
  /** Resolves once all that was stored before the call has been read. */
  readonly catchUp = new Serial().shared(() => this.nats.persist('give the journal', this.read));
  private readonly nats: Nats;
  private readonly author: string;
  private readonly onChange: () => void;
  private readonly histories = new Map<string, History>();
  private identity: string | undefined;
  /** Recent writes' changes, by version. */
  private readonly cache = new LRUCache<number, Uint8Array>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ length }) => length + 1024,
  });

  constructor(nats: Nats, author: string, onChange: () => void) {
    this.nats = nats;
    this.author = author;
    this.onChange = onChange;
    this.blobs = new Blobs(nats, 'data');
    nats.connection.subscribe(nats.subject('appended'), {
      callback: () => void this.catchUp().catch(() => undefined),
    });
  }

  /** Those that have been removed too. */
  get datasets(): string[] {
    return [...this.histories.keys()];
  }

  has(dataset: string): boolean {
    return this.histories.get(dataset)?.exists ?? false;
  }

  of(dataset: string): History {
    const history = this.histories.get(dataset) ?? new History();
    this.histories.set(dataset, history);
    return history;
  }

  async create(): Promise<void> {
    await this.nats.requireStream('data', { allow_direct: true });
    const created = { description: randomUUID() };
    this.identity = (await this.nats.requireStream('journal', created)).description;
  }

  /** Whether the stream is the one that we have read, and still reaches as far. */
  async isIntact(): Promise<boolean> {
    const { version } = this;
    try {
      const { config, state } = await this.nats.manager.streams.info(this.stream);
      return config.description === this.identity && state.last_seq >= version;
    } catch (error) {
      if (isMissingStream(error)) return false;
      throw error;
    }
  }

  async reach(version: number): Promise<void> {
    if (this.version < version) await this.catchUp();
    if (this.version < version) throw new ClusterFault('The journal lacks that epoch.');
  }

  /** Undefined where another entry followed `previous` first. A failure leaves it unknown. */
  async append(dataset: string, previous: number, event: Event): Promise<Step | undefined> {
    const { nats, author } = this;
    const entry = { ...event, format: JOURNAL_FORMAT, id: randomUUID(), dataset, author, previous };
    const packed = pack(entry);
    if (packed.length > nats.chunkBytes) {
      throw new BlindfetchError(
        'MESSAGE_TOO_LARGE',
        `The list of shards takes ${packed.length} bytes, too many for one message of NATS. Raise ` +
          'its max_payload, or lower --shards.',
      );
    }
    // A second copy follows the same version, and so never counts.
    const { seq } = await nats.persist('store an entry', () =>
      nats.js.publish(this.subjectOf(dataset), packed).catch((error: unknown) => {
        throw storageFault(error);
      }),
    );
    nats.connection.publish(nats.subject('appended'));
    // A leader that has just been replaced may not show it yet.
    await nats.persist('show an entry', async () => {
      await this.catchUp();
      if (this.version < seq) throw new Error('it is missing');
    });
    return this.of(dataset)
      .after(previous)
      .find(({ id }) => id === entry.id);
  }

  async changesOf({ version, blob }: Step<Write>): Promise<Changes> {
    const packed =
      this.cache.get(version) ?? (await (blob ? this.blobs.get(blob) : this.inlineOf(version)));
    this.cache.set(version, packed);
    return unpack(packed) as Changes;
  }

  /** Removes a dataset's entries before this version, which must be a base or a removal. */
  async cut(dataset: string, version: number): Promise<void> {
    const request = { filter: this.subjectOf(dataset), seq: version };
    await this.nats.manager.streams.purge(this.stream, request);
  }

  private get stream(): string {
    return this.nats.streamName('journal');
  }

  private subjectOf(dataset: string): string {
    return this.nats.subject('journal', dataset.replaceAll('.', '~'));
  }

  private async inlineOf(seq: number): Promise<Uint8Array> {
    const message = await this.nats.persist('give an entry', () =>
      this.nats.manager.streams.getMessage(this.stream, { seq }),
    );
    const inline = message && (unpack(message.data) as Write).inline;
    if (!inline) throw forgotten();
    return inline;
  }

  /** From the stream's leader, since a follower may lag. */
  private readonly read = async (): Promise<void> => {
    for (;;) {
      const next = { seq: this.version + 1, next_by_subj: this.nats.subject('journal', '>') };
      const message = await this.nats.manager.streams.getMessage(this.stream, next);
      if (!message) return;
      const { inline, ...entry } = unpack(message.data) as Entry & Pick<Write, 'inline'>;
      if (entry.format !== JOURNAL_FORMAT) {
        throw new BlindfetchError(
          'UNSUPPORTED',
          `The cluster's journal has format version ${entry.format}, and this release reads ` +
            `version ${JOURNAL_FORMAT}. Upgrade Blindfetch.`,
        );
      }
      const version = (this.version = message.seq);
      const counts = this.of(entry.dataset).take({ ...entry, version });
      if (counts && inline) this.cache.set(version, inline);
      this.onChange();
    }
  };
}
