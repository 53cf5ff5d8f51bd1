import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeMessage, encodeMessage, idOf, messageBytes } from './messages.ts';

const RUNS = { seed: 12, numRuns: 200 };
const ITEM_BYTES = 9;
const EXPECTED = { itemBytes: ITEM_BYTES, maxItems: 4 };
const NAMED = { code: expect.stringMatching(/^MESSAGE_(MALFORMED|VERSION)$/) };

const bytesOf = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });
const id = bytesOf(16).map((bytes) => Buffer.from(bytes).toString('hex'));
const header = fc.record({
  madeFor: id,
  refersTo: id,
  epoch: fc.maxSafeNat(),
  serverMicros: fc.nat(),
});
const items = fc.array(bytesOf(ITEM_BYTES), { minLength: 1, maxLength: 4 });

it('returns the header and items of a message', async () => {
  await fc.assert(
    fc.asyncProperty(header, items, async (fields, held) => {
      const bytes = await encodeMessage('reply', fields, held);
      expect(bytes).toHaveLength(messageBytes(ITEM_BYTES, held.length));
      const message = await decodeMessage('reply', bytes, EXPECTED);
      expect(message).toEqual({ ...fields, id: idOf(bytes), items: held });
    }),
    RUNS,
  );
});

it('names the fault in a message that is cut, longer, altered or of another type', async () => {
  await fc.assert(
    fc.asyncProperty(header, items, fc.nat(), async (fields, held, at) => {
      const bytes = await encodeMessage('query', fields, held);
      const flipped = bytes.slice();
      flipped[(at >> 3) % bytes.length]! ^= 1 << (at & 7);
      const other = await encodeMessage('reply', fields, held);
      const faulty = [
        bytes.slice(0, at % bytes.length),
        Uint8Array.of(...bytes, 0),
        flipped,
        other,
      ];
      for (const message of faulty) {
        await expect(decodeMessage('query', message, EXPECTED)).rejects.toMatchObject(NAMED);
      }
    }),
    RUNS,
  );
});

it('lays the header out as the format states', async () => {
  const fields = { madeFor: '11'.repeat(16), refersTo: '22'.repeat(16) };
  const times = { epoch: 0x0102, serverMicros: 2 ** 40 };
  const bytes = await encodeMessage('reply', { ...fields, ...times }, [Uint8Array.of(0xab)]);
  expect(Buffer.from(bytes.subarray(0, -16)).toString('hex')).toBe(
    `424c465401030100${fields.madeFor}${fields.refersTo}0201000000000000ffffffffab`,
  );
});
