import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { bunzip } from './bzip2.ts';
import { Malformed } from './faults.ts';
import { checkExpansion } from './limits.ts';
import { peek } from './peek.ts';
import { type Bytes, CHUNK_BYTES, previewSource, readSource } from './source.ts';

/** Enough for every signature, of which tar's lies furthest in. */
const SIGNATURE_BYTES = 512;
const MAX_COMPRESSION_LAYERS = 2;

const UNPACK = 'unpack it and import the files inside';

export const ZIP_SIGNATURE = 'PK\x03\x04';

/** Formats that are not read: offset, signature in Latin-1, name and cure. */
const FOREIGN: readonly (readonly [number, string, string, string])[] = [
  [0, ZIP_SIGNATURE, 'a workbook or zip archive within another archive', UNPACK],
  [0, '\xd0\xcf\x11\xe0', 'an old or locked Office document', 'save it as xlsx or CSV'],
  [0, '\xfd7zXZ\0', 'an xz archive', UNPACK],
  [0, '\x28\xb5\x2f\xfd', 'a Zstandard archive', UNPACK],
  [0, '7z\xbc\xaf', 'a 7-Zip archive', UNPACK],

  [0, '%PDF-', 'a PDF document', 'export the data as text'],
  [0, 'SQLite format 3\0', 'an SQLite database', 'export the table as CSV'],
];

export const isTarStart = (start: string): boolean => /^ustar(?: {2})?\0/.test(start.slice(257));

type OnRead = (bytes: number) => void;

async function* gunzip(source: Bytes, onRead: OnRead): Bytes {
  // Each chunk is a trip to another thread, so one of the source should not make several.
  const inflater = createGunzip({ chunkSize: 4 * CHUNK_BYTES });
  // A failure of the source reaches the reader through the destroyed last stream.
  for await (const chunk of pipeline(source, inflater, () => undefined) as AsyncIterable<Buffer>) {
    onRead(inflater.bytesWritten);
    yield chunk;
  }
}

async function* reportDamage(format: string, bytes: Bytes): Bytes {
  try {
    yield* bytes;
  } catch (error) {
    if (error instanceof Malformed) throw error;
    throw new Malformed(`the ${format} data is truncated or damaged`, 'download or copy it again');
  }
}

/** `onRead` hears how much of `source` has been unpacked. It hears nothing of plain bytes. */
async function* unpack(source: Bytes, layers: number, onRead: OnRead, takesTar: boolean): Bytes {
  const { head, all } = await peek(source, SIGNATURE_BYTES, (chunk) => chunk.length);
  const start = Buffer.concat(head).toString('latin1', 0, SIGNATURE_BYTES);
  try {
    const foreign = FOREIGN.find(([offset, signature]) => start.startsWith(signature, offset));
    if (foreign) throw new Malformed(`the file is ${foreign[2]}`, foreign[3]);
    if (!takesTar && isTarStart(start)) throw new Malformed('the file is a tar archive', UNPACK);
    const gzip = start.startsWith('\x1f\x8b');
    if (!gzip && !/^BZh[1-9](?:1AY&SY|.rE8P)/s.test(start)) {
      yield* all;
      return;
    }
    if (layers === 0) throw new Malformed('the file is compressed several times over', UNPACK);
    const inner = reportDamage(gzip ? 'gzip' : 'bzip2', (gzip ? gunzip : bunzip)(all, onRead));
    yield* unpack(inner, layers - 1, () => undefined, takesTar);
  } finally {
    await source.return();
  }
}

/**
 * The content of plain, gzip or bzip2 bytes. Faults are `Malformed`. `archiveBytes` is the size of
 * the archive that `source` comes from, if it does.
 */
export async function* unpacked(source: Bytes, archiveBytes?: number, takesTar = false): Bytes {
  let [packed, total] = [Infinity, 0];
  for await (const chunk of unpack(
    source,
    MAX_COMPRESSION_LAYERS,
    (bytes) => (packed = bytes),
    takesTar,
  )) {
    checkExpansion(archiveBytes ?? packed, (total += chunk.length), UNPACK);
    yield chunk;
  }
}

/** The same, where the content may be a tar archive. */
export const unpackedTar = (source: Bytes): Bytes => unpacked(source, undefined, true);

/** The content of a file, whatever its name. `-` is standard input. */
export function readBytes(file: string): Bytes {
  return unpacked(readSource(file));
}

/** The same, for a look that leaves a pipe whole. */
export function previewBytes(file: string): Bytes {
  return unpacked(previewSource(file));
}
