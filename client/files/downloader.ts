/** A connection's files: the catalogue, each class's keys, and the reaction to a new import. */
import { BlindfetchError, hasCode } from '../../protocol/errors.ts';
import {
  type Catalogue,
  type ClassSpec,
  type FileInfo,
  paddedBytesOf,
  parseCatalogue,
} from '../../protocol/files/catalogue.ts';
import { filesKeys } from '../../protocol/kinds/files.ts';
import { noCost } from '../session.ts';
import type { ConnectOptions, SizeClass, StreamOptions } from '../types.ts';
import { ClassKeys } from './class-keys.ts';
import { successorOf } from './successor.ts';
import { type Errand, Transfer } from './transfer.ts';
import type { ChunkSink, FileTransport } from './types.ts';

const MAX_IMPORTS_FOLLOWED = 8;

export function normaliseName(input: unknown): string {
  if (typeof input === 'string') return filesKeys.normalise(input, {});
  throw new BlindfetchError('INVALID_KEY', "A file's name is a string.");
}

const stale = (cause: string): Error =>
  new BlindfetchError('LAYOUT_STALE', `The files were imported again, ${cause}`);

export class Downloader {
  private readonly module: Promise<WebAssembly.Module>;
  private readonly transport: FileTransport;
  private readonly keys = new Map<string, ClassKeys>();
  private catalogue: Catalogue | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(module: Promise<WebAssembly.Module>, transport: FileTransport) {
    this.module = module;
    this.transport = transport;
  }

  /** Fetches the catalogue afresh. Later downloads go by it. */
  async list({ signal }: ConnectOptions = {}): Promise<SizeClass[]> {
    this.requireOpen();
    const { classes } = await this.refresh(signal);
    return classes.map((spec) => ({
      paddedBytes: paddedBytesOf(spec),
      files: spec.files.map((file) => ({ ...file })),
    }));
  }

  /**
   * Runs after the downloads before it, and settles only once the last chunk has come. For a name
   * that is not in the catalogue it fetches from the first class all the same, and gives undefined.
   */
  async download(
    input: string,
    sink: ChunkSink,
    options: StreamOptions = {},
  ): Promise<FileInfo | undefined> {
    this.requireOpen();
    const name = normaliseName(input);
    const turn = this.queue.then(() => this.fetchFile(name, sink, options));
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  /** Lets the downloads finish: one that ends with its file would show the file's length. */
  async close(): Promise<void> {
    this.closed = true;
    await this.queue;
    this.keepKeysOf([]);
  }

  private async fetchFile(name: string, sink: ChunkSink, options: StreamOptions) {
    options.signal?.throwIfAborted();
    const [start, cost] = [performance.now(), noCost()];
    const errand = { transport: this.transport, sink, call: options, cost };
    const { file, corrupt } = await this.transfer(name, errand);
    cost.totalMs = performance.now() - start - cost.setupMs;
    options.onCost?.(cost);
    if (!corrupt) return file && { ...file };
    throw new BlindfetchError('CORRUPT', 'The stream is corrupt: a chunk fails its checksum.');
  }

  private async transfer(name: string, errand: Errand): Promise<Transfer> {
    const { sink, call } = errand;
    let catalogue = this.catalogue ?? (await this.refresh(call.signal));
    const holders = catalogue.classes.filter(({ files }) => files.some((f) => f.name === name));
    let spec = holders[0] ?? catalogue.classes[0];
    for (let imports = 0; ; imports++) {
      const transfer = new Transfer(spec, name, await this.keysFor(catalogue, spec), errand);
      try {
        await transfer.run();
        return transfer;
      } catch (error) {
        if (!hasCode(error, 'LAYOUT_STALE') || imports === MAX_IMPORTS_FOLLOWED) throw error;
      }
      catalogue = await this.refresh(call.signal);
      // Even a file that has not changed is not resumed: that would show that it is such a file.
      if (transfer.received > 0 && !sink.restart) {
        throw stale('and the rest of this version is gone. Fetch the file again.');
      }
      const next = successorOf(spec, catalogue);
      if (!next) throw stale('into other size classes. Look at those, and fetch the file again.');
      sink.restart?.();
      spec = next;
    }
  }

  private async refresh(signal: AbortSignal | undefined): Promise<Catalogue> {
    return (this.catalogue = parseCatalogue(await this.transport.catalogue(signal)));
  }

  /** Keys go by all that they depend on, since a server may give two tables one id. */
  private async keysFor({ scheme, classes }: Catalogue, spec: ClassSpec): Promise<ClassKeys> {
    const nameOf = ({ id, files, rowBytes, parameters }: ClassSpec): string =>
      JSON.stringify([id, scheme, files.length, rowBytes, parameters]);
    this.keepKeysOf(classes.map(nameOf));
    const keys =
      this.keys.get(nameOf(spec)) ?? (await ClassKeys.open(await this.module, scheme, spec));
    this.keys.set(nameOf(spec), keys);
    return keys;
  }

  private keepKeysOf(names: string[]): void {
    for (const [name, { core }] of this.keys) {
      if (names.includes(name)) continue;
      core.dispose();
      this.keys.delete(name);
    }
  }

  private requireOpen(): void {
    if (this.closed)
      throw new BlindfetchError('CLOSED', 'The connection is closed; connect again.');
  }
}
