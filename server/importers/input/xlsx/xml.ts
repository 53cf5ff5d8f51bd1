import { SaxesParser } from 'saxes';
import { messageOf } from '../../../../protocol/errors.ts';
import { Malformed } from '../faults.ts';
import { MAX_RECORD_CHARS } from '../limits.ts';
import type { Zip } from '../zip.ts';

export type Attributes = Partial<Record<string, string>>;

/** Tags come without their namespace prefix, which writers choose freely. */
export interface Listener {
  open?(tag: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(tag: string): void;
}

const MAX_DEPTH = 64;

const local = (name: string): string => name.slice(name.indexOf(':') + 1);

export function damagedWorkbook(detail: string): Malformed {
  return new Malformed(`the workbook is damaged (${detail})`, 'open it and save it again');
}

export function overlongCell(): Malformed {
  return new Malformed(`a cell or row holds over ${MAX_RECORD_CHARS >> 20} MiB`, 'shorten it');
}

/** Parses one part of a workbook, and pauses after each chunk. */
export async function* walk(zip: Zip, part: string, listener: Listener): AsyncGenerator<void> {
  const parser = new SaxesParser({ position: false, xmlns: false });
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let sinceTag = 0;
  let depth = 0;
  parser.on('opentag', ({ name, attributes }) => {
    sinceTag = 0;
    if (++depth > MAX_DEPTH) throw damagedWorkbook(`${part} is nested too deeply`);
    listener.open?.(local(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    listener.close?.(local(name));
  });
  parser.on('text', (text) => listener.text?.(text));
  parser.on('cdata', (text) => listener.text?.(text));
  try {
    for await (const chunk of zip.read(part)) {
      if ((sinceTag += chunk.length) > MAX_RECORD_CHARS) throw overlongCell();
      parser.write(decoder.decode(chunk, { stream: true }));
      yield;
    }
    parser.close();
  } catch (error) {
    throw error instanceof Malformed ? error : damagedWorkbook(`${part}: ${messageOf(error)}`);
  }
}

export async function walkAll(zip: Zip, part: string, listener: Listener): Promise<void> {
  const steps = walk(zip, part, listener);
  while (!(await steps.next()).done);
}

/** Gathers the text of a cell or a shared string, which may come in runs. */
export class TextRuns {
  #text = '';
  #inText = false;
  /** A reading aid for Japanese, which is not part of the cell. */
  #inPhonetic = false;

  open(tag: string): void {
    if (tag === 'rPh') this.#inPhonetic = true;
    this.#inText = (tag === 't' || tag === 'v') && !this.#inPhonetic;
  }

  add(text: string): void {
    if (this.#inText && (this.#text += text).length > MAX_RECORD_CHARS) throw overlongCell();
  }

  close(tag: string): void {
    if (tag === 'rPh') this.#inPhonetic = false;
    this.#inText = false;
  }

  /** Characters that XML cannot hold are written as `_x000D_`. */
  take(): string {
    const text = this.#text;
    this.#text = '';
    return text.replace(/_x([0-9a-f]{4})_/gi, (_, hex: string) =>
      String.fromCharCode(parseInt(hex, 16)),
    );
  }
}
