import { isAscii, isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

export interface Decoded {
  text: string;
  /** Set where the input is invalid right after `text`. */
  invalid?: string;
}

/** Takes each chunk in turn, and then none to mark the end. */
export type Decoder = (chunk?: Buffer) => Decoded;

const EMPTY = Buffer.alloc(0);

/** The length of `bytes` without a last UTF-8 sequence, which the next chunk may continue. */
function wholeLength(bytes: Buffer): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte >= 0xc0) return bytes.length - back;
    if (byte < 0x80) break;
  }
  return bytes.length;
}

/** Whether well-formed UTF-8 sequences make up most of what is not ASCII. */
function mostlyUtf8(bytes: Buffer): boolean {
  const runs = bytes.toString('latin1').match(/[\x80-\xff]+/g) ?? [];
  return 2 * runs.filter((run) => isUtf8(Buffer.from(run, 'latin1'))).length >= runs.length;
}

/** The first chunk that is not ASCII settles whether the file is UTF-8 or Windows-1252. */
function eightBitDecoder(marked: boolean, onWindows1252: () => void): Decoder {
  let encoding: 'utf-8' | 'windows-1252' | undefined = marked ? 'utf-8' : undefined;
  let held: Buffer = EMPTY;
  return (chunk) => {
    const joined = Buffer.concat([held, chunk ?? EMPTY]);
    const bytes = chunk ? joined.subarray(0, wholeLength(joined)) : joined;
    held = joined.subarray(bytes.length);
    if (isAscii(bytes)) return { text: bytes.toString('latin1') };
    const valid = isUtf8(bytes);
    if (encoding === undefined) {
      encoding = valid || mostlyUtf8(bytes) ? 'utf-8' : 'windows-1252';
      if (encoding === 'windows-1252') onWindows1252();
    }
    // Node 20's TextDecoder reads Windows-1252 as Latin-1, and so loses the euro sign.
    if (encoding === 'windows-1252') return { text: iconv.decode(bytes, encoding) };
    const text = bytes.toString('utf8');
    if (valid) return { text };
    return { text: text.slice(0, text.indexOf('\ufffd')), invalid: 'UTF-8' };
  };
}

function utf16Decoder(encoding: 'utf-16le' | 'utf-16be'): Decoder {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  return (chunk) => {
    try {
      return { text: decoder.decode(chunk, { stream: chunk !== undefined }) };
    } catch {
      return { text: '', invalid: 'UTF-16' };
    }
  };
}

function utf32Decoder(encoding: 'utf-32le' | 'utf-32be'): Decoder {
  const decoder = iconv.getDecoder(encoding, { stripBOM: false });
  return (chunk) => ({ text: (chunk ? decoder.write(chunk) : decoder.end()) ?? '' });
}

/** Picks a decoder by the byte-order mark or, without one, by where the first zero bytes lie. */
export function decoderFor(head: Buffer, onWindows1252: () => void): Decoder {
  const start = head.toString('hex', 0, 4);
  if (start === 'fffe0000') return utf32Decoder('utf-32le');
  if (start === '0000feff') return utf32Decoder('utf-32be');
  if (/^(?:fffe|(?:(?!00)..00){2})/.test(start)) return utf16Decoder('utf-16le');
  if (/^(?:feff|(?:00(?!00)..){2})/.test(start)) return utf16Decoder('utf-16be');
  return eightBitDecoder(start.startsWith('efbbbf'), onWindows1252);
}
