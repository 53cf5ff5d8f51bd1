/** Just enough DER (X.690) to walk a certificate. It copies nothing, and does not recurse. */
import { invalidKey } from '../key-text.ts';

export const Tag = {
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  identifier: 0x06,
  sequence: 0x30,
  set: 0x31,
} as const;

/** A tag, and a length of up to four bytes. */
export const MAX_HEADER_BYTES = 6;

export interface Element {
  tag: number;
  content: Uint8Array;
  /** With its tag and length. */
  whole: Uint8Array;
}

export function damaged(): Error {
  return invalidKey('the certificate is cut short or damaged');
}

/** The sizes of the element that starts `bytes`, of which only the header need be there. */
export function sizesOf(bytes: Uint8Array): { header: number; whole: number } {
  const first = bytes[1];
  if (first === undefined) throw damaged();
  if (first < 0x80) return { header: 2, whole: 2 + first };
  const header = 2 + first - 0x80;
  if (header === 2 || header > Math.min(MAX_HEADER_BYTES, bytes.length)) throw damaged();
  const length = bytes.subarray(2, header).reduce((sum, byte) => sum * 256 + byte, 0);
  return { header, whole: header + length };
}

export function firstElement(bytes: Uint8Array): Element {
  const { header, whole } = sizesOf(bytes);
  if (whole > bytes.length) throw damaged();
  const tag = bytes[0] ?? 0;
  return { tag, content: bytes.subarray(header, whole), whole: bytes.subarray(0, whole) };
}

export function contentOf(element: Element | undefined, tag: number): Uint8Array {
  if (element?.tag !== tag) throw damaged();
  return element.content;
}

export function childrenOf(element: Element | undefined, tag: number = Tag.sequence): Element[] {
  const children: Element[] = [];
  for (let rest = contentOf(element, tag); rest.length > 0;) {
    const child = firstElement(rest);
    children.push(child);
    rest = rest.subarray(child.whole.length);
  }
  return children;
}
