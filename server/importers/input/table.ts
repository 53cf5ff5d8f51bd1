import { CsvError, parse } from 'csv-parse';
import { fault, place } from './faults.ts';
import { MAX_RECORD_CHARS, tooLong } from './limits.ts';
import { peek, type Peeked } from './peek.ts';
import { declaredSeparator, detectDialect, parserOptions, type Dialect } from './separator.ts';
import { countLineBreaks, type TextFile } from './text.ts';

/** The header lies within this many rows of the top, or within a record's worth of text. */
const HEAD_ROWS = 50;

const CLOSE_THE_QUOTE = 'close it, and write a quote within a quoted cell as ""';

/** A row that holds something. */
export interface Row {
  cells: string[];
  /** The line on which the row starts. */
  line: number;
  /** Whether a blank row comes just before it. */
  afterBlank: boolean;
}

/** The number of cells up to the last that holds something. */
export function filledWidth(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1;
}

/**
 * An unclosed quote swallows rows up to the next quote, which the lenient parser lets pass. The
 * sign is a cell of several lines whose own quotes are not doubled in the source.
 */
function swallowsRows(cell: string, raw: string): boolean {
  return cell.includes('"') && !raw.includes(`"${cell.replaceAll('"', '""')}"`);
}

function parserFault(where: string, error: Error): Error {
  const code = error instanceof CsvError ? error.code : undefined;
  if (code === 'CSV_MAX_RECORD_SIZE') return tooLong(where, 'the row', 'look for an open quote');
  if (code === 'CSV_QUOTE_NOT_CLOSED') {
    return fault(where, 'a quote opens in this row and never closes', CLOSE_THE_QUOTE);
  }
  return fault(where, `the row is malformed (${error.message})`, 'check its quotes');
}

async function* readRows(file: TextFile, dialect: Dialect): AsyncGenerator<Row, void> {
  const parsed: { record: string[]; raw: string }[] = [];
  const parser = parse({
    ...parserOptions(dialect),
    max_record_size: MAX_RECORD_CHARS,
    raw: true,
    // Taking rows here, not from the stream, keeps those that come before a fault.
    on_record: (row: unknown) => {
      parsed.push(row as (typeof parsed)[number]);
      return null;
    },
  });
  // Errors arrive through the callbacks of `write` and `end`.
  parser.on('error', () => undefined).resume();

  const declared = declaredSeparator(file.head) !== undefined;
  let next = 1;
  let afterBlank = false;
  function* drain(error: Error | null | undefined): Generator<Row> {
    for (const { record, raw } of parsed.splice(0)) {
      const line = next++;
      for (const cell of record) {
        const breaks = countLineBreaks(cell);
        if (breaks > 0 && swallowsRows(cell, raw)) {
          const cause = 'a quote opens in this row and runs on into the next rows';
          throw fault(place(file.name, line), cause, CLOSE_THE_QUOTE);
        }
        next += breaks;
      }
      // DOS programs end a file with Control-Z.
      const blank = filledWidth(record) === 0 || (record.length === 1 && record[0] === '\x1a');
      if (!blank && !(declared && line === 1)) {
        const cells = dialect.padded ? record.map((cell) => cell.trimEnd()) : record;
        yield { cells, line, afterBlank };
      }
      afterBlank = blank;
    }
    if (error) throw parserFault(place(file.name, next), error);
  }

  type Outcome = Error | null | undefined;
  for await (const chunk of file.chunks) {
    yield* drain(await new Promise<Outcome>((done) => parser.write(chunk, done)));
  }
  yield* drain(await new Promise<Outcome>((done) => parser.end(done as () => void)));
}

/** Reads delimited text with whichever of `separators` fits. `wanted` are names in its header. */
export function openTable(
  file: TextFile,
  separators: readonly string[],
  wanted: readonly string[],
): Promise<Peeked<Row>> {
  const rows = file.rows ?? readRows(file, detectDialect(file.head, separators, wanted));
  const weigh = (row: Row): number =>
    Math.max(1, (row.cells.join('').length * HEAD_ROWS) / MAX_RECORD_CHARS);
  return peek(rows, HEAD_ROWS, weigh);
}
