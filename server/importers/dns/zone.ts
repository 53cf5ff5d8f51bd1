import { formatName, parseName } from '../../../protocol/dns/names.ts';
import type { DnsRecord } from '../../../protocol/kinds/types.ts';
import { at, excerpt, fault, Malformed } from '../input/faults.ts';
import type { TextFile } from '../input/text.ts';
import type { ImportSink } from '../types.ts';
import { absoluteLabels, absoluteName, knownType, period, type Origin } from './fields.ts';
import { generate } from './generate.ts';
import { formatData } from './rdata.ts';
import { readStatements } from './statements.ts';

const CLASS = /^(?:IN|CH|CHAOS|HS|CS|CLASS\d+)$/i;
const INTERNET = /^(?:IN|CLASS1)$/i;

/** What earlier lines of a file settle for later ones. */
interface Context {
  origin: Origin;
  owner?: string;
  /** From `$TTL` (RFC 2308), which outranks the last TTL written (RFC 1035). */
  defaultTtl?: number;
  lastTtl?: number;
  recordClass: string;
}

function applyDirective(context: Context, [name = '', ...values]: readonly string[]): void {
  const directive = name.toUpperCase();
  if (directive === '$INCLUDE') {
    throw new Malformed(
      '$INCLUDE is not followed, so that a zone cannot publish other files',
      'remove the line, and name the included file in the same import',
    );
  }
  if (directive !== '$ORIGIN' && directive !== '$TTL') {
    throw new Malformed(`${excerpt(name)} is not a directive`, 'use $ORIGIN, $TTL or $GENERATE');
  }
  const [value, extra] = values;
  if (value === undefined || extra !== undefined) {
    throw new Malformed(`${directive} takes one value`, 'correct the line');
  }
  if (directive === '$TTL') {
    context.defaultTtl = period(value);
  } else {
    // A first origin has nothing to be relative to but the root.
    context.origin = absoluteLabels(value, context.origin ?? []);
    formatName(context.origin);
  }
}

/** Reads `[TTL] [CLASS] TYPE DATA`, with TTL and class in either order. Other classes give none. */
function parseRecord(
  context: Context,
  name: string,
  tokens: readonly string[],
): DnsRecord | undefined {
  const rest = [...tokens];
  const takeIf = (pattern: RegExp): string | undefined =>
    pattern.test(rest[0] ?? '') ? rest.shift() : undefined;
  const classFirst = takeIf(CLASS);
  const ttlText = takeIf(/^\d/);
  context.recordClass = classFirst ?? takeIf(CLASS) ?? context.recordClass;
  if (ttlText !== undefined) context.lastTtl = period(ttlText);

  const typeText = rest.shift();
  if (typeText === undefined) {
    throw new Malformed('the line has no record type', 'write it like www 3600 IN A 192.0.2.1');
  }
  const type = knownType(typeText);
  if (!INTERNET.test(context.recordClass)) return undefined;
  const data = formatData(type, rest, context.origin);

  // Before RFC 2308, the last field of the SOA record is the zone's default TTL.
  if (type.name === 'SOA' && context.lastTtl === undefined) {
    context.defaultTtl ??= Number(data.split(' ').at(-1));
  }
  const ttl = ttlText === undefined ? (context.defaultTtl ?? context.lastTtl) : context.lastTtl;
  if (ttl === undefined) throw new Malformed('the record has no TTL', 'add a $TTL line above it');
  return { name: name.toLowerCase(), type: type.name, ttl, data };
}

function parseOwned(context: Context, [owner = '', ...rest]: string[]): DnsRecord | undefined {
  context.owner = absoluteName(owner, context.origin);
  return parseRecord(context, context.owner, rest);
}

function parseIndented(context: Context, tokens: string[]): DnsRecord | undefined {
  if (context.owner !== undefined) return parseRecord(context, context.owner, tokens);
  throw new Malformed('the first record is indented, so it has no owner', 'remove the indent');
}

function parseOrigin(origin: string): Origin {
  const { labels } = parseName(origin.trim());
  formatName(labels);
  return labels;
}

/** The records of one zone file, in its order. */
export async function* readZone(
  file: TextFile,
  origin: string | undefined,
  sink: ImportSink,
): AsyncGenerator<{ record: DnsRecord; where: string }, void> {
  const context: Context = {
    origin: origin === undefined ? undefined : at('--origin', () => parseOrigin(origin)),
    recordClass: 'IN',
  };
  function* emit(where: string, parse: () => DnsRecord | undefined) {
    const record = at(where, parse);
    if (record) yield { record, where };
    else sink.count('records outside class IN');
  }

  if (/^\s*[<{[]/.test(file.head)) {
    throw fault(file.name, 'the file is XML, HTML or JSON', 'import a zone file');
  }
  for await (const { tokens, indented, where } of readStatements(file)) {
    const [first = ''] = tokens;
    if (first.toUpperCase() === '$GENERATE') {
      const { count, record } = at(where, () => generate(tokens.slice(1)));
      for (let i = 0; i < count; i++) yield* emit(where, () => parseOwned(context, record(i)));
    } else if (first.startsWith('$')) {
      at(where, () => {
        applyDirective(context, tokens);
      });
    } else {
      yield* emit(where, () => (indented ? parseIndented : parseOwned)(context, tokens));
    }
  }
}
