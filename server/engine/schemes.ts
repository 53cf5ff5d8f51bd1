/** What a scheme would make of a table, before anything is allocated. */
import { formatBytes } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { parameterText, type Parameters } from '../../protocol/manifest.ts';
import { type Costs, native } from './addon.ts';

export interface TableSpec {
  scheme: string;
  rows: number;
  rowBytes: number;
  parameters: Parameters;
}

export function resolveScheme(name: string): string {
  return name === 'auto' ? 'spiral' : name;
}

export function chooseTable(scheme: string, rows: number, rowBytes: number): TableSpec {
  return {
    scheme,
    rows,
    rowBytes,
    parameters: native((addon) => addon.choose(scheme, rows, rowBytes)),
  };
}

export function costsOf({ scheme, rows, rowBytes, parameters }: TableSpec): Costs {
  return native((addon) => addon.describe(scheme, rows, rowBytes, parameterText(parameters)));
}

export function requireMemory({ memoryBytes }: Costs): void {
  const available = process.availableMemory();
  if (memoryBytes <= available) return;
  throw new BlindfetchError(
    'OUT_OF_MEMORY',
    `The table needs about ${formatBytes(memoryBytes)} of memory, and ${formatBytes(available)} ` +
      'is available. Free some, split the data, or use a larger machine.',
  );
}
