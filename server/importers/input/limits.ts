import { LIMITS } from '../../../protocol/limits.ts';
import { fault } from './faults.ts';

/** The most text that a reader holds for one line, row or page. It bounds every reader's memory. */
export const MAX_RECORD_CHARS = 2 * LIMITS.valueBytes;

export function tooLong(where: string, what: string, cure: string): Error {
  const limit = String(MAX_RECORD_CHARS >> 20);
  return fault(where, `${what} is longer than the limit of ${limit} MiB`, cure);
}

/** A workbook's shared text and styles are held in memory. This bounds each, once unpacked. */
export const MAX_WORKBOOK_PART_BYTES = 512 << 20;

export const MAX_PIPED_ZIP_BYTES = 256 << 20;
