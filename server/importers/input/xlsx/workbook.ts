/** The parts of an xlsx workbook (ECMA-376) that every sheet draws on. */
import { posix } from 'node:path';
import { Malformed } from '../faults.ts';
import { MAX_WORKBOOK_PART_BYTES } from '../limits.ts';
import type { Zip } from '../zip.ts';
import { builtInFormat, type Spelling, spellingFor } from './numbers.ts';
import { damagedWorkbook, type Listener, TextRuns, walkAll } from './xml.ts';

export interface Sheet {
  name: string;
  part: string;
  hidden: boolean;
}

export interface Workbook {
  zip: Zip;
  sheets: Sheet[];
  /** Most text cells hold an index into these. */
  strings: string[];
  /** By a cell's style. */
  spellings: Spelling[];
}

export const WORKBOOK_PART = 'xl/workbook.xml';

/** For the parts that are held in memory. Sheets stream, and may have any size. */
async function readWhole(zip: Zip, part: string | undefined, listener: Listener): Promise<void> {
  if (part === undefined) return;
  if (zip.sizeOf(part) > MAX_WORKBOOK_PART_BYTES) {
    const cause = `${part} unpacks to over ${MAX_WORKBOOK_PART_BYTES >> 20} MiB`;
    throw new Malformed(cause, 'save the sheet as CSV');
  }
  await walkAll(zip, part, listener);
}

async function readLinks(zip: Zip): Promise<Map<string, { type: string; part: string }>> {
  const links = new Map<string, { type: string; part: string }>();
  await readWhole(zip, 'xl/_rels/workbook.xml.rels', {
    open(_, { Id, Type = '', Target = '' }) {
      const part = posix.resolve('/xl', Target).slice(1);
      if (Id !== undefined) links.set(Id, { type: posix.basename(Type), part });
    },
  });
  return links;
}

async function readStrings(zip: Zip, part: string | undefined): Promise<string[]> {
  const strings: string[] = [];
  const runs = new TextRuns();
  await readWhole(zip, part, {
    open: runs.open.bind(runs),
    text: runs.add.bind(runs),
    close(tag) {
      runs.close(tag);
      if (tag === 'si') strings.push(runs.take());
    },
  });
  return strings;
}

async function readFormats(zip: Zip, part: string | undefined): Promise<string[]> {
  const custom = new Map<string, string>();
  const formats: string[] = [];
  let inCellStyles = false;
  await readWhole(zip, part, {
    open(tag, { numFmtId = '0', formatCode = '' }) {
      if (tag === 'numFmt') custom.set(numFmtId, formatCode.slice(0, 255));
      if (tag === 'cellXfs') inCellStyles = true;
      if (tag === 'xf' && inCellStyles) {
        formats.push(custom.get(numFmtId) ?? builtInFormat(Number(numFmtId)));
      }
    },
    close(tag) {
      if (tag === 'cellXfs') inCellStyles = false;
    },
  });
  return formats;
}

export async function readWorkbook(zip: Zip): Promise<Workbook> {
  const links = await readLinks(zip);
  const partOf = (type: string): string | undefined =>
    [...links.values()].find((link) => link.type === type)?.part;
  const sheets: Sheet[] = [];
  let from1904 = false;
  await readWhole(zip, WORKBOOK_PART, {
    open(tag, attributes) {
      const { name = '', state = 'visible', date1904 } = attributes;
      if (date1904 === '1' || date1904 === 'true') from1904 = true;
      if (tag !== 'sheet') return;
      const id = Object.entries(attributes).find(([field]) => field.endsWith(':id'))?.[1];
      const link = links.get(id ?? '');
      if (!link) throw damagedWorkbook('a sheet is missing');
      if (link.type === 'worksheet')
        sheets.push({ name, part: link.part, hidden: state !== 'visible' });
    },
  });
  const formats = await readFormats(zip, partOf('styles'));
  return {
    zip,
    sheets,
    strings: await readStrings(zip, partOf('sharedStrings')),
    spellings: formats.map((format) => spellingFor(format, from1904)),
  };
}
