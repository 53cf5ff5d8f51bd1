import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createHash } from 'node:crypto';
import { toUtf8 } from './bytes.ts';
import { LIMITS } from './limits.ts';
import { Encoding, type Entry, entryBytes, readRow, ROW_CHECKSUM_BYTES, writeRow } from './rows.ts';

const RUNS = { seed: 11, numRuns: 200 };

const entries = fc.array(
  fc.record<Entry>({
    key: fc.string({ unit: 'binary', maxLength: 60 }),
    encoding: fc.constantFrom(...Object.values(Encoding)),
    part: fc.nat(LIMITS.parts - 1),
    more: fc.boolean(),
    bytes: fc.uint8Array({ maxLength: 300, size: 'max' }),
  }),
);

function rowOf(held: Entry[], spare = 0) {
  const sizes = held.map(({ key, bytes }) => entryBytes(toUtf8(key).length, bytes.length));
  const length = sizes.reduce((sum, size) => sum + size, ROW_CHECKSUM_BYTES + spare);
  const row = new Uint8Array(length).fill(0xee);
  writeRow(row, 'here', held);
  return row;
}

it('returns the entries of a row, whether it is exactly full or not', () => {
  fc.assert(
    fc.property(entries, fc.nat(3), (held, spare) => {
      expect(readRow(rowOf(held, spare), 'here')).toEqual(held);
    }),
    RUNS,
  );
});

it.each([0, 127, 128, 16_383, 16_384, 2 ** 21 - 1, 2 ** 21])('holds %i zero bytes', (length) => {
  const bytes = new Uint8Array(length);
  const row = rowOf([{ key: '\ufeffk', encoding: Encoding.json, part: 0, more: false, bytes }]);
  const read = readRow(row, 'here')?.map((entry) => [entry.key, entry.bytes.length]);
  expect(read).toEqual([['\ufeffk', length]]);
});

it('refuses a row with any bit flipped, or from another place', () => {
  fc.assert(
    fc.property(entries, fc.nat(), (held, bit) => {
      const row = rowOf(held, 5);
      expect(readRow(row, 'there')).toBeUndefined();
      row[(bit >> 3) % row.length]! ^= 1 << (bit & 7);
      expect(readRow(row, 'here')).toBeUndefined();
    }),
    RUNS,
  );
});

it('stays inside a row of arbitrary bytes under a right checksum', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), (body) => {
      const checksum = createHash('sha256').update('here\n').update(body).digest().subarray(0, 16);
      const read = readRow(new Uint8Array([...checksum, ...body]), 'here') ?? [];
      const used = read.reduce((sum, entry) => sum + 3 + entry.bytes.length, 0);
      expect(used).toBeLessThanOrEqual(body.length);
    }),
    { ...RUNS, numRuns: 2000 },
  );
});

it('refuses an alias whose target is longer than any key', () => {
  const bytes = new Uint8Array(LIMITS.keyBytes + 1).fill(97);
  const row = rowOf([{ key: 'k', encoding: Encoding.alias, part: 0, more: false, bytes }]);
  expect(readRow(row, 'here')).toBeUndefined();
});
