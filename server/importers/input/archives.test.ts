import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isExport } from '../../export/read.ts';
import { failure, folder, run, save, SEEDED } from '../test/run.ts';
import { type Cell, workbookOf, zipOf } from '../test/workbook.ts';
import type { ImportOptions } from '../types.ts';

const HEADER = ['k', 'v'];
const book = (...rows: Cell[][]): string => save(workbookOf({ Parts: rows }));
const read = async (file: string, options?: ImportOptions) =>
  Object.fromEntries((await run('kv', [file], options)).values);

describe('xlsx', () => {
  it('gives each cell as it was typed, and rounds nothing', async () => {
    const cells: [Cell, string][] = [
      [['7', '000'], '007'],
      [['12345678901234567891'], '12345678901234567891'],
      [['1.2345678901234E+21'], '1234567890123400000000'],
      [['0.10000000000000001'], '0.1'],
      [['-1E-8'], '-0.00000001'],
      [['1.1', 2], '1.10'],
      [['1234.5678', '[$€-407]\\ #,##0.00;[Red]-0'], '1234.5678'],
      [['5', '0" days"'], '5'],
      [['0.07', 9], '7%'],
      [['21340001', '00000\\-0000'], '02134-0001'],
      [['45351', 14], '2024-02-29'],
      [['45351.75', 'dd/mm/yyyy'], '2024-02-29 18:00'],
      [['1', 'mmm'], '1900-01-01'],
      [['0.50001157407407404', 21], '12:00:01'],
      [['1.5', '[h]:mm'], '36:00'],
      [{ xml: 't="b"><v>1</v>' }, 'TRUE'],
      [{ xml: 't="e"><f>1/0</f><v>#DIV/0!</v>' }, '#DIV/0!'],
      [{ xml: 't="str"><f>""</f><v/>' }, ''],
      [
        { xml: 't="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh></is>' },
        '東京',
      ],
      [null, ''],
    ];
    const values = await read(book(HEADER, ...cells.map(([cell], i) => [`k${i}`, cell])));
    expect(Object.values(values)).toEqual(cells.map(([, text]) => text));
    const mac = workbookOf({ S: [HEADER, ['a', ['0', 14]]] }, '<workbookPr date1904="1"/>');
    expect(await read(save(mac))).toEqual({ a: '1904-01-01' });
  });

  it('finds a table under a title and beside a margin, for every kind of table', async () => {
    const rows = [
      [null, 'Parts'],
      [],
      [null, ...HEADER],
      [null, 'a', 'b\nc'],
      [],
      [null, 'd', 'e'],
    ];
    expect((await run('kv', [book(...rows)])).records).toMatchObject([
      { key: 'a', value: 'b\nc' },
      { key: 'd', where: join(folder, 'input:6') },
    ]);
    const balances = book(['address', 'BTC'], ['1BitcoinEaterAddressDontSendf59kuE', ['1E-8']]);
    expect((await run('bitcoin', [balances])).records).toMatchObject([
      { value: { satoshis: '1' } },
    ]);
  });

  it('takes the sheet that is named or that fits, and otherwise asks', async () => {
    const parts = [HEADER, ['a', 'b']];
    expect(await read(save(workbookOf({ Empty: [], Parts: parts, '.old': parts })))).toEqual({
      a: 'b',
    });
    const two = save(workbookOf({ Notes: [['id'], ['x']], Parts: parts }));
    expect(await read(two, { key: 'K' })).toEqual({ a: 'b' });
    expect(await read(two, { sheet: 'notes' })).toEqual({ x: '' });
    expect(await failure('kv', [two])).toMatch(/^input: several sheets.*--sheet.*"Notes", "Parts"/);
    expect(await failure('kv', [two], { sheet: 'Nuts' })).toMatch('no sheet "Nuts"');
  });

  it.each([
    [[], /workbook is empty/],
    [[HEADER, ['a', { xml: '><f>A1</f>' }]], /formula in B2 has no saved result/],
    [[HEADER, ['a', { xml: 't="s"><v>9</v>' }]], /damaged/],
    [[HEADER, ['a', { xml: '><v>' }]], /damaged/],
    [[HEADER, ['a', 'b'], ['c', 'd', 'e']], /^input:3: the row has 3 cells/],
  ])('refuses faulty sheet %#', async (rows, message) => {
    expect(await failure('kv', [book(...rows)])).toMatch(message);
  });

  it('returns any text, and any number exactly', async () => {
    const text = fc.string({ unit: fc.constantFrom(...Array.from('a <&"\r\n\0𝄞'), '_x0041_') });
    const pairs = fc.array(fc.tuple(text, fc.double({ noNaN: true, noDefaultInfinity: true })), {
      size: 'medium',
    });
    await fc.assert(
      fc.asyncProperty(pairs, async (rows) => {
        const cells = rows.map(([t, n], i): Cell[] => [`k${i}`, t, [n.toPrecision(17)]]);
        const values = Object.values(
          await read(book(['k', 't', 'n'], ...cells), { key: 'k' }),
        ) as Record<string, string>[];
        expect(values.map(({ t, n }) => [t, Number(n) + 0])).toEqual(
          rows.map(([t, n]) => [t, n + 0]),
        );
      }),
      { ...SEEDED, numRuns: 12 },
    );
  });
});

describe('zip', () => {
  it('reads the only file, and names those of a larger archive', async () => {
    expect(await read(save(zipOf({ 'a.csv': 'k,v\na,b', '__MACOSX/._a.csv': '' })))).toEqual({
      a: 'b',
    });
    expect(await failure('kv', [save(zipOf({ a: '', b: '' }))])).toMatch('holds "a", "b"');
    expect(await failure('kv', [save(zipOf({ mimetype: '', b: '' }))])).toMatch('save it as xlsx');
  });

  it('gives no wrong record where a byte is changed or the end is cut', async () => {
    const whole = zipOf({ a: 'k,v\nab,cd' });
    for (let at = 4; at < whole.length; at += 3) {
      expect(await failure('kv', [save(whole.subarray(0, at))])).toMatch('truncated or damaged');
      const outcome = await read(save(whole.with(at, whole[at]! ^ 1))).catch(({ code }) => code);
      expect([{ ab: 'cd' }, 'IMPORT_FAILED']).toContainEqual(outcome);
    }
  });
});

it('reads a pipe whole after looking at its start', async () => {
  const rows = Array.from({ length: 40 }, (_, i) => [`k${i}`, 'v'.repeat(5000)]);
  const text = [HEADER, ...rows].join('\n');
  const pipe = join(folder, 'pipe');
  execFileSync('mkfifo', [pipe]);
  for (const content of [
    text,
    gzipSync(text, { level: 0 }),
    workbookOf({ S: [HEADER, ...rows] }),
  ]) {
    const written = writeFile(pipe, content);
    expect(await isExport(pipe)).toBe(false);
    expect(await read(pipe)).toEqual(Object.fromEntries(rows));
    await written;
  }
});
