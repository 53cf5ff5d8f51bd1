/** Fetches a public dataset. A file gets its name only once it is whole and checked. */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import type { OnStep } from '../import/steps.ts';
import type { PublicSource, Release } from './sources.ts';
import { type Conduct, discardPart, fetchPart, fetchText } from './transfer.ts';

export interface DownloadRequest extends Conduct {
  source: PublicSource;
  /** The address that the source's paths start from. */
  base: string;
  folder: string;
  language: string;
}

export interface Downloaded {
  file: string;
  bytes: number;
  /** A published checksum's algorithm, `gzip` for the file's own CRC, or `length`. */
  verified: string;
  date?: string | undefined;
}

async function* readAll(file: string, onStep: OnStep | undefined): AsyncGenerator<Buffer> {
  const total = statSync(file).size;
  let done = 0;
  for await (const chunk of createReadStream(file, {
    highWaterMark: 1 << 20,
  }) as AsyncIterable<Buffer>) {
    onStep?.({ label: 'Checking', done, total, unit: 'bytes' });
    done += chunk.length;
    yield chunk;
  }
}

function checkOf({ checksum, path }: Release): string {
  return checksum?.algorithm ?? (path.endsWith('.gz') ? 'gzip' : 'length');
}

async function isSound(file: string, release: Release, onStep?: OnStep): Promise<boolean> {
  if (release.checksum) {
    const hash = createHash(release.checksum.algorithm);
    for await (const chunk of readAll(file, onStep)) hash.update(chunk);
    return hash.digest('hex') === release.checksum.hex;
  }
  if (statSync(file).size === 0) return false;
  if (checkOf(release) !== 'gzip') return true;
  const nowhere = new Writable({
    write(_chunk, _encoding, done) {
      done();
    },
  });
  return pipeline(readAll(file, onStep), createGunzip(), nowhere).then(
    () => true,
    (error: unknown) => {
      if ((error as NodeJS.ErrnoException).code?.startsWith('Z_')) return false;
      throw error;
    },
  );
}

async function fetchRelease(
  url: URL,
  file: string,
  release: Release,
  conduct: Conduct,
): Promise<void> {
  const part = `${file}.part`;
  await fetchPart(url, part, conduct);
  const sound = await isSound(part, release, conduct.onStep);
  if (sound) renameSync(part, file);
  discardPart(part);
  if (sound) return;
  throw new BlindfetchError(
    'DOWNLOAD_FAILED',
    `${url.href} fails its ${checkOf(release)} check, and is discarded. Run the command again.`,
  );
}

export async function download(request: DownloadRequest): Promise<Downloaded> {
  const { source, folder, language, onStep } = request;
  const base = request.base.replace(/\/?$/, '/');
  if (!/^https?:\/\//.test(base) || !URL.canParse(base)) {
    throw new BlindfetchError('INVALID_ARGUMENT', '--mirror takes an http or https address.');
  }
  const release = await source.find((path) => fetchText(new URL(path, base), request), language);
  const file = join(folder, basename(release.path));
  try {
    mkdirSync(folder, { recursive: true });
    const isHeld = release.checksum && existsSync(file) && (await isSound(file, release, onStep));
    if (!isHeld) await fetchRelease(new URL(release.path, base), file, release, request);
  } catch (error) {
    if (error instanceof BlindfetchError) throw error;
    throw new BlindfetchError(
      'DOWNLOAD_FAILED',
      `${file} cannot be written (${messageOf(error)}). What has come so far is kept.`,
    );
  }
  return { file, bytes: statSync(file).size, verified: checkOf(release), date: release.date };
}
