/** Sorts files into size classes, and shapes each class's tables. */
import { formatBytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { CHUNK_CHECKSUM_BYTES } from '../../protocol/files/chunks.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { native } from '../engine/addon.ts';
import { chooseTable, costsOf, smallestCosts, type TableSpec } from '../engine/schemes.ts';

/** Long enough for a scheme's best rate, and short enough that playback starts soon. */
const TARGET_ROW_BYTES = 256 << 10;
const PREFERRED_SCHEME = 'spiral-stream-pack';

export interface ClassTables {
  /** Of each chunk's table. */
  table: TableSpec;
  chunks: number;
}

/** The scheme that is asked for, if it can answer one query from many tables. */
export function streamingScheme(wish: string): string {
  const able = native((addon) => addon.schemes()).filter(
    (scheme) => smallestCosts(scheme).selectionBytes > 0,
  );
  const scheme =
    wish === 'auto' ? (able.find((name) => name === PREFERRED_SCHEME) ?? able[0]) : wish;
  if (scheme !== undefined && able.includes(scheme)) return scheme;
  throw new BlindfetchError(
    'INVALID_ARGUMENT',
    `The scheme ${wish} cannot stream files. These can: ${able.join(', ')}.`,
  );
}

/** A file goes to the first bound that it is within, or past the last. No class is empty. */
export function sortIntoClasses<File extends { size: number }>(
  files: readonly File[],
  bounds: readonly number[],
): File[][] {
  const rising = [...bounds, Infinity].sort((a, b) => a - b);
  return rising
    .map((bound, i) => files.filter(({ size }) => size <= bound && size > (rising[i - 1] ?? -1)))
    .filter((members) => members.length > 0);
}

export function shapeClass(scheme: string, files: readonly { size: number }[]): ClassTables {
  const longest = files.reduce((most, { size }) => Math.max(most, size), 1);
  // Chunks of even size, so that the longest file's last one is not mostly padding.
  const evenBytes = Math.ceil(longest / Math.ceil(longest / TARGET_ROW_BYTES));
  const wanted = evenBytes + CHUNK_CHECKSUM_BYTES;
  const tableOf = (rowBytes: number): TableSpec =>
    chooseTable(scheme, Math.max(1, files.length), rowBytes, { objective: 'rate' });
  // What a row's last plaintext has spare is sent anyway, so it may as well hold the file.
  const { rowUnit } = costsOf(tableOf(wanted));
  const rowBytes = wanted > rowUnit ? Math.ceil(wanted / rowUnit) * rowUnit : wanted;
  const chunks = Math.ceil(longest / (rowBytes - CHUNK_CHECKSUM_BYTES));
  if (chunks <= LIMITS.chunks) return { table: tableOf(rowBytes), chunks };
  throw new BlindfetchError(
    'IMPORT_FAILED',
    `A file has ${formatBytes(longest)}, and the limit is ` +
      `${formatBytes(LIMITS.chunks * TARGET_ROW_BYTES)}. Split it.`,
  );
}

export function memoryOf(classes: readonly ClassTables[]): number {
  return classes.reduce((sum, { table, chunks }) => sum + chunks * costsOf(table).memoryBytes, 0);
}

export function requireMemoryFor(classes: readonly ClassTables[]): void {
  const [needed, available] = [memoryOf(classes), process.availableMemory()];
  if (needed <= available) return;
  throw new BlindfetchError(
    'OUT_OF_MEMORY',
    `The files need about ${formatBytes(needed)} of memory, and ${formatBytes(available)} is ` +
      'available. Each is padded to the longest of its class, so where their sizes differ ' +
      'widely, --size-classes saves memory.',
  );
}
