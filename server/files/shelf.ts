/** One size class, prepared: a table for each chunk, with a row for each file. */
import { createHash } from 'node:crypto';
import type { Bytes } from '../../protocol/bytes.ts';
import { chunkTableOf, type ClassSpec } from '../../protocol/files/catalogue.ts';
import { CHUNK_CHECKSUM_BYTES, markPlace } from '../../protocol/files/chunks.ts';
import type { Engine } from '../engine/engine.ts';
import { PreparedTable, type RowSource } from '../engine/prepared-table.ts';
import type { ChunkStore } from './chunk-store.ts';

export interface Shelf {
  spec: ClassSpec;
  tables: [PreparedTable, ...PreparedTable[]];
}

/** Padding has checksums too, so that a client does the same work for it. */
function rowsOfChunk(store: ChunkStore, spec: ClassSpec, chunk: number): RowSource {
  const write = (into: Bytes, row: number): void => {
    into.fill(0).set(store.get(spec, row, chunk));
    const slot = markPlace(into, { classId: spec.id, chunk, row });
    slot.set(createHash('sha256').update(into).digest().subarray(0, CHUNK_CHECKSUM_BYTES));
  };
  return (firstRow, rows) => {
    for (let i = 0; i * spec.rowBytes < rows.length; i++) {
      write(rows.subarray(i * spec.rowBytes, (i + 1) * spec.rowBytes), firstRow + i);
    }
  };
}

export async function prepareShelf(
  store: ChunkStore,
  scheme: string,
  spec: ClassSpec,
  engine: Engine,
  onTable: () => void,
): Promise<Shelf> {
  const prepare = (chunk: number): Promise<PreparedTable> => {
    onTable();
    return PreparedTable.prepare(
      chunkTableOf(scheme, spec),
      engine,
      rowsOfChunk(store, spec, chunk),
    );
  };
  const shelf: Shelf = { spec, tables: [await prepare(0)] };
  try {
    for (let chunk = 1; chunk < spec.chunks; chunk++) shelf.tables.push(await prepare(chunk));
  } catch (error) {
    releaseShelf(shelf);
    throw error;
  }
  return shelf;
}

export function releaseShelf({ tables }: Shelf): void {
  for (const table of tables) table.release();
}
