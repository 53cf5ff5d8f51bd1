import type { Bytes } from '../../protocol/bytes.ts';
import { parameterText } from '../../protocol/manifest.ts';
import { type Costs, fromNative, type Handle, native, nativeAsync, type Request } from './addon.ts';
import type { Engine } from './engine.ts';
import { costsOf, requireMemory, type TableSpec } from './schemes.ts';

/** Small enough that filling one does not hold up the event loop. */
const CHUNK_BYTES = 1 << 20;

/** Fills `rows` with whole rows, from `firstRow` on. */
export type RowSource = (firstRow: number, rows: Bytes) => void;

/** A table in the form that its scheme answers from, in native memory. */
export class PreparedTable {
  readonly spec: TableSpec;
  readonly costs: Costs;
  private readonly handle: Handle<'table'>;

  private constructor(spec: TableSpec, engine: Engine) {
    this.spec = spec;
    this.costs = costsOf(spec);
    requireMemory(this.costs);
    const { scheme, rows, rowBytes, parameters } = spec;
    this.handle = native((addon) =>
      addon.openTable(scheme, rows, rowBytes, parameterText(parameters), engine.pool),
    );
  }

  static async prepare(spec: TableSpec, engine: Engine, source: RowSource): Promise<PreparedTable> {
    const table = new PreparedTable(spec, engine);
    const { writeUnit } = table.costs;
    const step = writeUnit * Math.ceil(CHUNK_BYTES / (writeUnit * spec.rowBytes));
    const chunk = new Uint8Array(Math.min(step, spec.rows) * spec.rowBytes);
    try {
      for (let first = 0; first < spec.rows; first += step) {
        const rows = chunk.subarray(0, Math.min(step, spec.rows - first) * spec.rowBytes);
        source(first, rows);
        await nativeAsync((addon) => addon.writeRows(table.handle, first, rows));
      }
    } catch (error) {
      table.release();
      throw error;
    }
    return table;
  }

  loadKeys(upload: Uint8Array): Promise<Handle<'keys'>> {
    return nativeAsync((addon) => addon.loadKeys(this.handle, upload));
  }

  /** Throws where any of the requests is bad. */
  async answer(batch: Request[]): Promise<Bytes[]> {
    const replies = await nativeAsync((addon) => addon.answer(this.handle, batch));
    return replies.map((reply) => {
      if (reply instanceof Uint8Array) return reply;
      throw fromNative(reply);
    });
  }

  /** Frees the memory, once the answers that are running have ended. */
  release(): void {
    native((addon) => {
      addon.release(this.handle);
    });
  }
}
