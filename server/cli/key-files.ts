/** A certificate is too long to type, and DER cannot be typed at all, so a key may name its file. */
import { statSync } from 'node:fs';
import { BlindfetchError } from '../../protocol/errors.ts';
import { textOfFile } from '../../protocol/kinds/certificates/text.ts';
import { readBytes } from './carried-lookup.ts';

function isFile(path: string): boolean {
  try {
    return !statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function mayNameFile(argument: string): boolean {
  return isFile(argument) || /\.(?:pem|crt|cer|der)$/i.test(argument);
}

/** What an argument asks for, in a dataset of this kind. */
export function keyOfArgument(kind: string, argument: string): string {
  if (kind !== 'certificates' || !mayNameFile(argument)) return argument;
  if (isFile(argument)) return textOfFile(readBytes(argument));
  throw new BlindfetchError('INVALID_KEY', 'there is no such file');
}
