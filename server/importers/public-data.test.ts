import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeEach, expect, it } from 'vitest';
import { isKind, keyRulesFor } from '../../protocol/kinds/index.ts';
import { failure, run } from './test/run.ts';

// Extra checks on files that are not part of the project.
const SHARED = fileURLToPath(new URL('../../../shared', import.meta.url));

const data = (...path: string[]): string => join(SHARED, 'data', ...path);
const readJson = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'));

/** In a case, "*" stands for any value. */
const wildcards = (expected: unknown): unknown =>
  JSON.parse(JSON.stringify(expected), (_, value) => (value === '*' ? expect.anything() : value));

interface Case {
  file: string;
  args: string[];
  lookups?: Record<string, string | object | null>;
  error?: string;
}

beforeEach(({ skip }) => {
  skip(!existsSync(SHARED), 'there is no ../shared beside the checkout');
});

it('gives each saved file its stated result', async () => {
  const cases = readJson(join(SHARED, 'cases/expected.json')) as Case[];
  for (const { file, args, lookups, error } of cases) {
    const flag = (name: string): string | undefined => args.find((_, i) => args[i - 1] === name);
    const kind = flag('--kind') ?? 'kv';
    if (!isKind(kind)) continue;
    const files = [join(SHARED, 'cases', file)];
    const options = { key: flag('--key'), value: flag('--value') };
    if (error !== undefined) {
      expect((await failure(kind, files, options)).toLowerCase(), file).toContain(error);
      continue;
    }
    const { values, keyOptions } = await run(kind, files, options);
    const resolve = (key: string, hops: number): unknown => {
      const value = values.get(key) ?? null;
      const target = (value as { target?: string } | null)?.target;
      return target === undefined ? value : hops > 0 ? resolve(target, hops - 1) : null;
    };
    for (const [key, expected] of Object.entries(lookups ?? {})) {
      const rules = keyRulesFor(kind);
      const value = rules.fanout
        ? (rules.fanout.expand(key, keyOptions).combine(values) ?? null)
        : resolve(rules.normalise(key, keyOptions), values.size);
      expect({ value }, `${file}: ${key}`).toMatchObject({ value: wildcards(expected) });
    }
  }
});

it('reads csv-spectrum', async () => {
  for (const name of readdirSync(data('csv-spectrum/csvs'))) {
    const rows = readJson(data('csv-spectrum/json', name.replace('.csv', '.json'))) as object[];
    const expected = rows.map((row) => {
      const [first, ...rest] = Object.entries(row as Record<string, string>);
      return { key: first?.[1], value: rest.length > 1 ? Object.fromEntries(rest) : rest[0]?.[1] };
    });
    const { records } = await run('kv', [data('csv-spectrum/csvs', name)]);
    expect(records, name).toMatchObject(expected);
  }
});

it('spells every record of the root zone as dig did', async () => {
  const { values } = await run('dns', [data('dns/root.zone')]);
  const records = [...values.values()].flat() as Record<string, string>[];
  const printed = records.map(({ name, ttl, type, data }) =>
    [name, ttl, 'IN', type, data].join(' '),
  );
  const source = readFileSync(data('dns/root.zone'), 'utf8').trim().split('\n');
  expect(printed.sort()).toEqual(source.map((line) => line.replace(/\s+/g, ' ')).sort());
});

it('reads a real balance list, dump and extract', async () => {
  const balances = await run('bitcoin', [data('bitcoin/balances-10-to-100-btc.txt.gz')]);
  expect(balances.records).toHaveLength(132_637);
  expect(balances.records[0]).toMatchObject({ value: { satoshis: '10000000000' } });

  const wiki = await run('wikipedia', [data('wikipedia/ltgwiki-pages-articles.xml.bz2')]);
  expect(wiki.values.size + (wiki.counts['pages outside articles'] ?? 0)).toBe(2004);

  const extract = await run('wikipedia', [data('wikipedia/enwiki-extract-0.txt.gz')]);
  expect(extract.records[0]).toMatchObject({ key: 'Anarchism', value: { title: 'Anarchism' } });
});

it('finds the same sites in a real hosts file and in its rules', async () => {
  const hosts = await run('blocklist', [data('blocklist/ransomware-hosts.txt')]);
  const rules = await run('blocklist', [data('blocklist/ransomware-adguard.txt')]);
  expect(hosts.records).toHaveLength(1904);
  expect(rules.values).toEqual(hosts.values);
});
