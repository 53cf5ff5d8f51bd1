/** All of a table's rows, of one epoch, for a call that would move more by asking for its own. */
import { type Bytes, joinBytes, viewOf } from '../../protocol/bytes.ts';
import { hasCode } from '../../protocol/errors.ts';
import { callBytes, prefersTable, TAG_BYTES, tableBytes } from '../../protocol/whole-table.ts';
import type { RemoteTable } from '../table/table.ts';
import type { Transport } from '../transport/transport.ts';
import type { CallOptions, LookupCost } from '../types.ts';

/** What a query for this selector would decrypt to. */
export type Rows = (selector: bigint) => Bytes;

export interface CallSize {
  keys: number;
  quick?: boolean | undefined;
  /** Whether the call would upload evaluation keys that serve no other. */
  uploads: boolean;
}

/** A hint is not counted, since it is downloaded once and the table would be for every call. */
export function isDearerThanTable(table: RemoteTable, { keys, quick, uploads }: CallSize): boolean {
  const { manifest, core, layout } = table;
  const parts = quick && !layout.spec.filter ? 1 : layout.spec.parts;
  const asked = callBytes(manifest, core.sizes, keys, parts, table.aliases?.core.sizes);
  const call = asked.sentBytes + asked.receivedBytes + (uploads ? core.sizes.keyBytes : 0);
  return manifest.wholeTable === true && prefersTable(call, tableBytes(layout.spec, layout.keyed));
}

/** A digest's run is the rows that bear it, and an absent one has none. */
function runsIn(bytes: Bytes, rowBytes: number): Rows {
  const [view, stride] = [viewOf(bytes), TAG_BYTES + rowBytes];
  const tags = new BigUint64Array(bytes.length / stride).map((_, row) =>
    view.getBigUint64(row * stride, true),
  );
  return (digest) => {
    const run: Bytes[] = [];
    for (let row = tags.indexOf(digest); tags[row] === digest; row++)
      run.push(bytes.subarray(row * stride + TAG_BYTES, (row + 1) * stride));
    return joinBytes(run);
  };
}

/** Undefined where the server does not offer them after all, which is as public as its offer. */
export async function fetchRows(
  { layout }: RemoteTable,
  transport: Transport,
  { signal, onProgress }: CallOptions,
  cost: LookupCost,
): Promise<Rows | undefined> {
  if (!transport.rows) return undefined;
  const [{ id, rowBytes }, began] = [layout.spec, performance.now()];
  const bytes = new Uint8Array(tableBytes(layout.spec, layout.keyed));
  const report = (fraction: number): void => onProgress?.({ step: 'downloading-table', fraction });
  report(0);
  try {
    cost.receivedBytes += await transport.rows(id, bytes, report, signal);
  } catch (error) {
    if (hasCode(error, 'NOT_FOUND')) return undefined;
    throw error;
  }
  cost.totalMs += performance.now() - began;
  if (layout.keyed) return runsIn(bytes, rowBytes);
  return (row) => bytes.subarray(Number(row) * rowBytes, (Number(row) + 1) * rowBytes);
}
