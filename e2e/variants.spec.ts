/** Spiral's variants, WhisPIR and FastPIR, in the browser. */
import { createHash } from 'node:crypto';
import { expect, expectSameTraffic, testWith } from './support/test.ts';

const SCHEMES = ['spiral-pack', 'spiral-stream', 'spiral-stream-pack', 'whispir', 'fastpir'];
/** Enough to fill several plaintexts, so that a reply is packed. */
const FILLER = createHash('shake256', { outputLength: 9000 }).update('filler').digest('base64');

const test = testWith(
  SCHEMES.map((scheme) => ({
    name: scheme,
    scheme,
    file: 'notes.csv',
    content: `key,value\ngreeting,Good morning\nlong,${FILLER}\n`,
    flags: [],
  })),
);

test('each variant answers, with the same traffic for any key', async ({ visitor, wire }) => {
  for (const scheme of SCHEMES) {
    await visitor.open(scheme);
    await visitor.lookUp('long');
    await expect(visitor.result).toContainText(FILLER.slice(0, 40));
    await expectSameTraffic(visitor, wire, [
      ['greeting', 'Good morning'],
      ['unwritten', 'No record with this key'],
    ]);
  }
});
