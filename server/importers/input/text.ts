import type { ImportSink } from '../types.ts';
import { readBytes } from './bytes.ts';
import { decoderFor, type Decoded } from './encoding.ts';
import { fault, Malformed, place } from './faults.ts';
import { MAX_RECORD_CHARS, tooLong } from './limits.ts';
import { peek } from './peek.ts';

/** How much text the readers get for telling formats and separators apart. */
export const HEAD_CHARS = 1 << 15;

const LINE_BREAK = /\r\n|\n|\r/;

export interface TextFile {
  name: string;
  /** The first `HEAD_CHARS` characters, or all of a shorter file. */
  head: string;
  /** The whole text, without a byte-order mark. No chunk ends within a CRLF. */
  chunks: AsyncGenerator<string, void>;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let i = text.indexOf('\n'); i >= 0; i = text.indexOf('\n', i + 1)) count++;
  for (let i = text.indexOf('\r'); i >= 0; i = text.indexOf('\r', i + 1)) {
    if (text[i + 1] !== '\n') count++;
  }
  return count;
}

async function* decode(file: string, sink: ImportSink): AsyncGenerator<Decoded, void> {
  const { head, all } = await peek(readBytes(file), 4, (chunk) => chunk.length);
  const decoder = decoderFor(Buffer.concat(head), () => {
    sink.count('files read as Windows-1252');
  });
  for await (const chunk of all) yield decoder(chunk);
  yield decoder();
}

async function* readText(file: string, sink: ImportSink): AsyncGenerator<string, void> {
  let line = 1;
  let started = false;
  let held = '';
  try {
    for await (const decoded of decode(file, sink)) {
      let text = held + (started ? decoded.text : decoded.text.replace(/^\ufeff+/, ''));
      started ||= decoded.text !== '';
      held = text.endsWith('\r') ? '\r' : '';
      text = text.slice(0, text.length - held.length);
      line += countLineBreaks(text);
      if (decoded.invalid !== undefined) {
        const cause = `the file is ${decoded.invalid}, but holds bytes here that are not`;
        throw fault(place(file, line), cause, 'save all of it as UTF-8');
      }
      yield text;
    }
    yield held;
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw fault(started ? place(file, line) : file, error.message, error.cure);
  }
}

/** Control characters are rare in text, and make up a tenth of compressed or random bytes. */
function isBinary(head: string): boolean {
  const firstLine = head.trimStart().split(LINE_BREAK, 1)[0] ?? '';
  const controls = (text: string): number => text.match(/[^\P{Cc}\s\x80-\x9f]/gu)?.length ?? 0;
  return controls(firstLine) > 0 && controls(head) > head.length / 50;
}

/** Opens each file in turn, and closes it however the caller leaves its turn. */
export async function* openTexts(
  files: readonly string[],
  sink: ImportSink,
): AsyncGenerator<TextFile, void> {
  for (const name of files) {
    const source = readText(name, sink);
    try {
      const peeked = await peek(source, HEAD_CHARS, (chunk) => chunk.length);
      const head = peeked.head.join('').slice(0, HEAD_CHARS);
      if (isBinary(head)) throw fault(name, 'the file is not text', 'export the data as text');
      if (/^\s*```/.test(head)) {
        throw fault(place(name, 1), 'the data lies in a Markdown code fence', 'remove its lines');
      }
      yield { name, head, chunks: peeked.all };
    } finally {
      await source.return();
    }
  }
}

export function isBlank(file: TextFile): boolean {
  return file.head.length < HEAD_CHARS && file.head.trim() === '';
}

/** A failed download often leaves an empty file, which must not replace a dataset. */
export function refuseBlank(file: TextFile): void {
  if (isBlank(file)) throw fault(file.name, 'the file is empty', 'check how it was made');
}

export interface Line {
  text: string;
  /** Counted from 1. */
  number: number;
}

/** The lines of a file, without their endings, which may be LF, CRLF or CR. */
export async function* readLines(file: TextFile): AsyncGenerator<Line, void> {
  let number = 1;
  let open = '';
  for await (const chunk of file.chunks) {
    const [first = '', ...rest] = chunk.split(LINE_BREAK);
    open += first;
    if (open.length > MAX_RECORD_CHARS) {
      throw tooLong(place(file.name, number), 'the line', 'check that --kind fits the file');
    }
    for (const next of rest) {
      yield { text: open, number: number++ };
      open = next;
    }
  }
  if (open !== '') yield { text: open, number };
}
