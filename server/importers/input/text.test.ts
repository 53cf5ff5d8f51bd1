import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { hasCode } from '../../../protocol/errors.ts';
import { KINDS } from '../../../protocol/kinds/index.ts';
import { failure, folder, run, save, SEEDED } from '../test/run.ts';

/** Two bzip2 streams of different block sizes, which part a table in the middle of a row. */
const BZIP2_STREAMS = [
  'QlpoOTFBWSZTWbQGlgUAAANRgAAQAAQ/JJAAIAAimaBpoQNA0CLACRzNL6uF3JFOFCQtAaWBQA==',
  'QlpoMTFBWSZTWacy4rYAAAVRgAAQAAQeAYwAIAAiA0HqEAMC1WaAYvF3JFOFCQpzLitg',
].map((stream) => Buffer.from(stream, 'base64'));
const TABLE = 'code,label\na,first\nb,second\n';
const ROWS = { a: 'first', b: 'second' };
const FILLER = 'filler,text\n'.repeat(6000);

async function read(content: string | Uint8Array): Promise<Record<string, unknown>> {
  return Object.fromEntries((await run('kv', [save(content)])).values);
}

describe('compression', () => {
  it('reads gzip and bzip2 of several streams, whatever the name', async () => {
    const members = [TABLE.slice(0, 16), TABLE.slice(16)].map((part) => gzipSync(part));
    expect(await read(Buffer.concat(members))).toEqual(ROWS);
    expect(await read(Buffer.concat(BZIP2_STREAMS))).toEqual(ROWS);
    expect(await read(gzipSync(gzipSync(TABLE)))).toEqual(ROWS);
  });

  it.each([
    ['gzip', gzipSync(TABLE)],
    ['bzip2', Buffer.concat(BZIP2_STREAMS)],
  ])('reports %s cut at any byte, or damaged', async (format, whole) => {
    const message = `the ${format} data is truncated or damaged`;
    for (let length = 10; length < whole.length; length++) {
      if (format === 'bzip2' && length === BZIP2_STREAMS[0]?.length) continue;
      const cut = save(whole.subarray(0, length));
      expect(await failure('kv', [cut]), String(length)).toContain(message);
    }
    const damaged = whole.map((byte, i) => (i === 30 ? byte ^ 0x55 : byte));
    expect(await failure('kv', [save(damaged)])).toContain(message);
  });
});

describe('encodings', () => {
  const text = 'code,label\r\nnaïve,“3 €”\r\n';

  it.each([
    ['utf-8', true],
    ['utf-16le', true],
    ['utf-16be', true],
    ['utf-16le', false],
    ['utf-16be', false],
    ['utf-32le', true],
    ['windows-1252', false],
  ])('reads %s (mark: %s)', async (encoding, addBOM) => {
    expect(await read(iconv.encode(text, encoding, { addBOM }))).toEqual({ naïve: '“3 €”' });
  });

  it('notices Windows-1252 that first shows late in the file', async () => {
    const file = save(iconv.encode(`${TABLE}${FILLER}z,café`, 'windows-1252'));
    const { values, counts } = await run('kv', [file]);
    expect(values.get('z')).toBe('café');
    expect(counts).toEqual({ 'files read as Windows-1252': 1 });
  });

  it('names the line where UTF-8 goes wrong', async () => {
    const mixed = Buffer.concat([Buffer.from(`k,v\né,ü\n${FILLER}z,`), Buffer.from([0xe9, 10])]);
    expect(await failure('kv', [save(mixed)])).toMatch(/^input:6003: the file is UTF-8, but/);
  });

  it('keeps characters and line ends that straddle a chunk', async () => {
    for (let shift = 0; shift < 8; shift++) {
      const long = `${'x'.repeat(65_520 + shift)}𝄞é`;
      const { records } = await run('kv', [save(`k,v\r\na,${long}\r\nb,c\r\n`)]);
      expect(records).toMatchObject([{ value: long }, { where: join(folder, 'input:3') }]);
    }
  });
});

// `files` takes any file, and parses none.
describe.each(KINDS.filter((kind) => kind !== 'files'))('unusable %s input', (kind) => {
  it('names the file and the cause', async () => {
    expect(await failure(kind, [join(folder, 'gone')])).toMatch(/^gone: there is no such file/);
    expect(await failure(kind, [folder])).toContain('this is a folder');
    expect(await failure(kind, [save(' \n')])).toMatch(/^input: the file is empty/);
    expect(await failure(kind, [save('PK\x03\x04rest')])).toContain('zip archive');
    expect(await failure(kind, [save('\x01\x02\x03\x04\x05')])).toContain('not text');
    expect(await failure(kind, [save('```\nk,v\n```')])).toContain('Markdown');
    expect(await failure(kind, [save('<html><p>Not found</p></html>')])).toMatch(/html|XML/i);
  });

  it('ends any text in records or a named fault', async () => {
    const pieces = ['\n', ' ', ',', '"', '\\', '(', ')', '{', '}', '[', ']', ':', '1', 'a', '.'];
    const words = ['$TTL 1\n', '$ORIGIN ', '$GENERATE ', ' TXT ', '\\# ', '<mediawiki>', '<doc '];
    const texts = fc.string({ unit: fc.constantFrom(...pieces, ...words), maxLength: 30 });
    await fc.assert(
      fc.asyncProperty(texts, (text) =>
        run(kind, [save(text)]).then(
          ({ records }) => records.every(({ key }) => key !== ''),
          (error: unknown) => hasCode(error, 'IMPORT_FAILED'),
        ),
      ),
      { ...SEEDED, numRuns: 120 },
    );
  });
});

it('refuses a record that never ends, without holding it', async () => {
  const endless = 'x'.repeat(17 << 20);
  const starts = [
    ['kv', '[{"k":"'],
    ['dns', 'a TXT '],
    ['wikipedia', '<mediawiki><page><title>'],
  ] as const;
  for (const [kind, start] of starts) {
    expect(await failure(kind, [save(start + endless)])).toMatch(/^input:1: .* 16 MiB/);
  }
});
