import { listNames, sameName } from '../columns.ts';
import { excerpt, Malformed } from '../faults.ts';
import { MAX_RECORD_CHARS } from '../limits.ts';
import type { Row } from '../table.ts';
import { spellingFor } from './numbers.ts';
import type { Sheet, Workbook } from './workbook.ts';
import { type Attributes, damagedWorkbook, overlongCell, TextRuns, walk } from './xml.ts';

const MAX_COLUMNS = 16_384;
/** A sheet's header lies within this many rows of its top. */
const HEAD_ROWS = 50;
const GENERAL = spellingFor('General', false);

/** `AB12` lies in column 27. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]+/.exec(reference)?.[0] ?? '';
  return Array.from(letters).reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
}

function cellText(book: Workbook, { t: type = 'n', s: style = '0' }: Attributes, stored: string) {
  if (stored === '') return '';
  if (type === 'n') return (book.spellings[Number(style)] ?? GENERAL)(stored.trim());
  if (type === 'b') return stored === '1' || stored === 'true' ? 'TRUE' : 'FALSE';
  const text = type === 's' ? book.strings[Number(stored)] : stored;
  if (text === undefined) throw damagedWorkbook('a cell names text that is missing');
  return text;
}

/** The rows that hold something, each with its number in the sheet as its line. */
export async function* sheetRows(book: Workbook, sheet: Sheet): AsyncGenerator<Row, void> {
  const rows: Row[] = [];
  const runs = new TextRuns();
  let cells: string[] = [];
  let cell: Attributes = {};
  let [line, lastFilled, chars, width] = [0, 0, 0, 0];
  let isFormula = false;

  function endCell(): void {
    const text = cellText(book, cell, runs.take());
    if (isFormula && text === '' && cell.t !== 'str') {
      const cause = `the formula in ${cell.r ?? `row ${line}`} has no saved result`;
      throw new Malformed(cause, 'open the workbook in a spreadsheet program and save it');
    }
    const column = cell.r === undefined ? cells.length : columnOf(cell.r);
    if (column < 0 || column >= MAX_COLUMNS) throw damagedWorkbook('a cell lies off the sheet');
    if ((chars += text.length) > MAX_RECORD_CHARS) throw overlongCell();
    while (cells.length < column) cells.push('');
    cells[column] = text;
  }

  function endRow(): void {
    const filled = cells.findLastIndex((text) => text.trim() !== '') + 1;
    if (filled === 0) return;
    // A sheet leaves empty cells out, which makes no row short.
    width = Math.max(width, filled);
    while (cells.length < width) cells.push('');
    rows.push({ cells, line, afterBlank: line > lastFilled + 1 });
    lastFilled = line;
  }

  const steps = walk(book.zip, sheet.part, {
    open(tag, attributes) {
      runs.open(tag);
      if (tag === 'row') [line, cells, chars] = [Number(attributes.r) || line + 1, [], 0];
      else if (tag === 'c') [cell, isFormula] = [attributes, false];
      else if (tag === 'f') isFormula = true;
    },
    text: runs.add.bind(runs),
    close(tag) {
      runs.close(tag);
      if (tag === 'c') endCell();
      else if (tag === 'row') endRow();
    },
  });
  try {
    while (!(await steps.next()).done) yield* rows.splice(0);
  } finally {
    await steps.return(undefined);
  }
}

export async function topRows(book: Workbook, sheet: Sheet): Promise<Row[]> {
  const top: Row[] = [];
  for await (const row of sheetRows(book, sheet)) if (top.push(row) === HEAD_ROWS) break;
  return top;
}

/** The sheet named, or the only visible one with data, or the only one with the `wanted` columns. */
export async function chooseSheet(
  book: Workbook,
  named: string | undefined,
  wanted: readonly string[],
): Promise<Sheet> {
  const oneOf = (sheets: Sheet[]): string =>
    `give --sheet one of ${listNames(sheets.map(({ name }) => name))}`;
  if (named !== undefined) {
    const sheet = book.sheets.find(({ name }) => sameName(name, named));
    if (sheet) return sheet;
    throw new Malformed(`there is no sheet ${excerpt(named)}`, oneOf(book.sheets));
  }
  const filled: Sheet[] = [];
  const fitting: Sheet[] = [];
  const isHeader = ({ cells }: Row): boolean =>
    wanted.every((name) => cells.some((cell) => sameName(cell, name)));
  for (const sheet of book.sheets.filter(({ hidden }) => !hidden)) {
    const top = await topRows(book, sheet);
    if (top.length > 0) filled.push(sheet);
    if (top.some(isHeader)) fitting.push(sheet);
  }
  const [only, other] = fitting.length > 0 ? fitting : filled;
  if (!only) throw new Malformed('the workbook is empty', 'check how it was made');
  if (other) throw new Malformed('several sheets hold data', oneOf(filled));
  return only;
}
