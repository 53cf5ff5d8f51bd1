import type { KvValue } from '../../../protocol/kinds/types.ts';
import { requireColumn, sameName } from '../input/columns.ts';
import { at, excerpt, fault, Malformed, place } from '../input/faults.ts';
import { filledWidth, openTable, type Row } from '../input/table.ts';
import type { TextFile } from '../input/text.ts';
import type { ImportOptions, ImportSink } from '../types.ts';
import type { Entry } from './entry.ts';

const SEPARATORS = ['\t', ';', '|', ','];

/** Whether `row` is a title, a note or a comment, given the rows below it. */
function isAboveHeader(row: Row, below: readonly Row[]): boolean {
  const width = filledWidth(row.cells);
  const widest = Math.max(0, ...below.map(({ cells }) => filledWidth(cells)));
  if (width === 1) return widest > 1;
  const [next] = below;
  if (next === undefined) return false;
  if (/^(?:#|\/\/) /.test(row.cells[0] ?? '')) return width !== widest || next.afterBlank;
  // A block of notes ends at a blank row, and is narrower than the table that follows.
  const gap = below.findIndex(({ afterBlank }) => afterBlank);
  const tableWidth = filledWidth(below[gap]?.cells ?? []);
  return [row, ...below.slice(0, gap)].every(({ cells }) => filledWidth(cells) < tableWidth);
}

function findHeader(head: readonly Row[], wanted: readonly string[]): Row | undefined {
  const byShape = head.find((row, i) => !isAboveHeader(row, head.slice(i + 1)));
  const isNamed = ({ cells }: Row): boolean =>
    wanted.every((name) => cells.some((cell) => sameName(cell, name)));
  return byShape && isNamed(byShape) ? byShape : (head.find(isNamed) ?? byShape);
}

function checkDefaultKey(names: readonly string[]): void {
  const [first = ''] = names;
  if (/^[-+]?\d[\d.-]*$/.test(first)) {
    throw new Malformed(
      `the first row starts with ${excerpt(first)}, which looks like data and not a column name`,
      'add a header row, or confirm the name with --key',
    );
  }
  if (names.includes('', 1)) {
    throw new Malformed(
      'a column has no name, so this may be the upper row of a two-row header',
      "name the key's column with --key",
    );
  }
  if (names.length === 1 && /[\s:=]/.test(first)) {
    throw new Malformed(
      'no comma, semicolon, tab or bar parts the columns',
      'save the file as CSV or, for a list of bare keys, name its column with --key',
    );
  }
}

/** How to take a row's value: one cell, or the cells beside the key by column name. */
function valueReader(
  names: readonly string[],
  keyColumn: number,
  wanted: string | undefined,
): (cells: readonly string[]) => KvValue {
  const columns =
    wanted === undefined
      ? [...names.keys()].filter((column) => column !== keyColumn)
      : [requireColumn(names, wanted, '--value')];
  const [only = -1] = columns;
  if (columns.length <= 1) return (cells) => cells[only] ?? '';

  const byName = new Map<string, number>();
  for (const column of columns) {
    const name = names[column] ?? '';
    if (byName.has(name) && name !== '') {
      throw new Malformed(`several columns are named ${excerpt(name)}`, 'rename all but one');
    }
    byName.set(name === '' ? `column ${String(column + 1)}` : name, column);
  }
  const fields = [...byName];
  // `fromEntries` defines own properties, so a column may be named `__proto__`.
  return (cells) => Object.fromEntries(fields.map(([name, column]) => [name, cells[column] ?? '']));
}

export async function* delimitedEntries(
  file: TextFile,
  options: ImportOptions,
  sink: ImportSink,
): AsyncGenerator<Entry, void> {
  const wanted = [options.key, options.value].filter((name) => name !== undefined);
  const { head, all } = await openTable(file, SEPARATORS, wanted);
  const header = findHeader(head, wanted);
  if (!header) throw fault(file.name, 'the file holds only blank rows', 'add a header row');

  const names = header.cells.slice(0, filledWidth(header.cells)).map((name) => name.trim());
  const { keyColumn, valueOf } = at(place(file.name, header.line), () => {
    if (options.key === undefined) checkDefaultKey(names);
    const keyColumn = options.key === undefined ? 0 : requireColumn(names, options.key, '--key');
    const kept = options.value === undefined ? names.toSpliced(keyColumn, 1) : [options.value];
    sink.setColumns?.(names[keyColumn] ?? '', kept);
    return { keyColumn, valueOf: valueReader(names, keyColumn, options.value) };
  });

  let lastKey = '';
  for await (const { cells, line } of all) {
    if (line < header.line) sink.count('rows above the header');
    if (line <= header.line) continue;
    const where = place(file.name, line);
    const width = filledWidth(cells);
    // As where files were joined with `cat`, which leaves their byte-order marks in too.
    if (
      width > 1 &&
      width === names.length &&
      names.every((name, i) => cells[i]?.trim() === name)
    ) {
      sink.count('repeated headers');
      continue;
    }
    if (width > names.length) {
      throw fault(
        where,
        `the row has ${String(width)} cells, but the header on line ${String(header.line)} names ${String(names.length)}`,
        'put quotes around a cell that holds the separator, or name every column',
      );
    }
    if (cells.length < names.length) sink.count('short rows filled with empty cells');
    lastKey = cells[keyColumn] ?? '';
    yield { key: lastKey, value: valueOf(cells), where };
  }
  // It may be a real key, so it is kept, and the operator is told.
  if (/^(?:grand )?totals?:?$/i.test(lastKey)) sink.count('last rows that look like totals (kept)');
}
