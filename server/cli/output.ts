/** Results go to stdout; progress and errors to stderr. */
import type { LookupResult } from '../../client/types.ts';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import type { BitcoinValue, DnsValue, WikipediaValue } from '../../protocol/kinds/types.ts';

export const EXIT = { ok: 0, absent: 1, error: 2 } as const;

/** Control characters from a server or a file must not reach the terminal. */
function harmless(text: string, stream: NodeJS.WriteStream): string {
  return stream.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, '\ufffd') : text;
}

export function print(text: string): void {
  process.stdout.write(`${harmless(text, process.stdout)}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${harmless(text, process.stderr)}\n`);
}

export function printTable(rows: [label: string, text: string][]): void {
  const width = Math.max(...rows.map(([label]) => label.length));
  for (const [label, text] of rows) print(`  ${label.padEnd(width)}  ${text}`);
}

function raiseExitCode(code: number): void {
  process.exitCode = Math.max(code, Number(process.exitCode ?? 0));
}

export function reportError(error: unknown, json: boolean, key?: string): void {
  const code = error instanceof BlindfetchError ? error.code : 'INTERNAL';
  const message = messageOf(error);
  const subject = key === undefined ? '' : `${key}: `;
  note(
    json ? JSON.stringify({ key, code, message }) : `blindfetch: ${subject}${message} [${code}]`,
  );
  raiseExitCode(EXIT.error);
}

function formatValue(kind: string, value: unknown): string {
  switch (kind) {
    case 'wikipedia': {
      const { title, text } = value as WikipediaValue;
      return `${title}\n\n${text}`;
    }
    case 'dns':
      if ((value as DnsValue).length === 0)
        return '; The name has no records, but names below it do.';
      return (value as DnsValue)
        .map(({ name, ttl, type, data }) => [name, ttl, 'IN', type, data].join('\t'))
        .join('\n');
    case 'bitcoin':
      return `${(value as BitcoinValue).satoshis} satoshis`;
    default:
      return typeof value === 'string' ? value : JSON.stringify(value);
  }
}

export function reportLookup(kind: string, key: string, result: LookupResult, json: boolean): void {
  if (json)
    print(JSON.stringify({ key, found: result.found, value: result.found ? result.value : null }));
  else if (result.found) print(formatValue(kind, result.value));
  else note(`${key}: not found`);
  if (!result.found) raiseExitCode(EXIT.absent);
}
