/** Results go to stdout; progress and errors to stderr. */
import type { LookupResult } from '../../client/types.ts';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import { formatRate } from '../../protocol/filter.ts';
import type {
  BitcoinValue,
  BlocklistValue,
  CertificateValue,
  DnsValue,
  WikipediaValue,
} from '../../protocol/kinds/types.ts';

export const EXIT = { ok: 0, absent: 1, error: 2 } as const;

/** Control characters from a server or a file must not reach the terminal. */
export function harmless(text: string, stream: NodeJS.WriteStream): string {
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

/** Rows in columns, of which those in `numeric` are set to the right. */
export function printColumns(rows: string[][], numeric: number[]): void {
  const widthOf = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number): string =>
    numeric.includes(column) ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  for (const row of rows) print(row.map(pad).join('  ').trimEnd());
}

/** For commands that are printed to be pasted. */
export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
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

function formatAudit(
  { sha256, scts, falsePositiveRate }: CertificateValue,
  found: boolean,
): string {
  const verdict = (is: boolean | null): string =>
    is === null ? 'not checked' : is ? 'in the set' : 'not in the set';
  return [
    `${sha256}\t${verdict(found)}`,
    ...scts.map(
      (sct) =>
        `${sct.sha256}\t${verdict(sct.found)}\tSCT of ${sct.timestamp ?? 'an unknown version'}`,
    ),
    ...(falsePositiveRate > 0
      ? [`Up to ${formatRate(falsePositiveRate)} absent hashes is found wrongly.`]
      : []),
  ].join('\n');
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
    case 'blocklist': {
      const { matched, reason } = value as BlocklistValue;
      return `listed as ${matched}${reason === undefined ? '' : `: ${reason}`}`;
    }
    case 'certificates':
      return formatAudit(value as CertificateValue, true);
    default:
      return typeof value === 'string' ? value : JSON.stringify(value);
  }
}

export function reportLookup(kind: string, key: string, result: LookupResult, json: boolean): void {
  if (json) print(JSON.stringify({ key, found: result.found, value: null, ...(result as object) }));
  else if (result.found) print(formatValue(kind, result.value));
  else if (result.partial !== undefined)
    print(formatAudit(result.partial as CertificateValue, false));
  else note(`${key}: not found`);
  if (!result.found) raiseExitCode(EXIT.absent);
}
