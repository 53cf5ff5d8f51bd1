import type { ImportOptions, ImportSink } from '../../types.ts';
import { faultsAt } from '../faults.ts';
import type { Row } from '../table.ts';
import type { TextFile } from '../text.ts';
import type { Zip } from '../zip.ts';
import { chooseSheet, sheetRows, topRows } from './sheet.ts';
import { readWorkbook } from './workbook.ts';

export { WORKBOOK_PART } from './workbook.ts';

/** A table may start in any column. Cells left of it are kept only where they hold something. */
async function* withoutMargin(rows: AsyncIterable<Row>, margin: number): AsyncGenerator<Row, void> {
  for await (const row of rows) {
    const isClear = row.cells.slice(0, margin).every((cell) => cell.trim() === '');
    const cells = row.cells.slice(margin);
    // Put last, they make the row wider than its header, which is a fault with a place.
    yield { ...row, cells: isClear ? cells : [...cells, ...row.cells.slice(0, margin)] };
  }
}

const asLine = ({ cells }: Row): string => `${cells.join('\t').trimEnd()}\n`;

/** For kinds that read lines. Blank rows are kept, so that a line's number is its row's. */
async function* asText(rows: AsyncIterable<Row>): AsyncGenerator<string, void> {
  let last = 0;
  for await (const row of rows) {
    yield '\n'.repeat(Math.min(Math.max(0, row.line - last - 1), 1 << 20)) + asLine(row);
    last = row.line;
  }
}

/** One sheet of a workbook. Faults before its first row are `Malformed`. */
export async function openSheet(
  name: string,
  zip: Zip,
  options: ImportOptions,
  sink: ImportSink,
): Promise<TextFile> {
  const book = await readWorkbook(zip);
  const wanted = [options.key, options.value].filter((column) => column !== undefined);
  const sheet = await chooseSheet(book, options.sheet, wanted);
  for (const other of book.sheets) if (other !== sheet) sink.count('other sheets left out');
  const top = await topRows(book, sheet);
  const margin = Math.min(...top.map(({ cells }) => cells.findIndex((cell) => cell.trim() !== '')));
  const rows = withoutMargin(faultsAt(name, sheetRows(book, sheet)), margin);
  const head = top.map((row) => asLine({ ...row, cells: row.cells.slice(margin) })).join('');
  return { name, head, chunks: asText(rows), rows };
}
