/** Resolves aliases, such as redirects, at import, so that no lookup follows a chain. */
import { fromUtf8 } from '../../protocol/bytes.ts';
import type { KeyRules } from '../../protocol/kinds/types.ts';
import { Encoding } from '../../protocol/rows.ts';
import type { Store } from '../store/store.ts';
import { encodeAlias } from '../store/values.ts';

interface Alias {
  id: number;
  key: string;
  value: Uint8Array;
}

/** A page at a time, so that the caller can write between them. */
function* aliases(store: Store): Generator<Alias> {
  const page = store.sql<Alias>(
    `SELECT id, key, value FROM records WHERE id > ? AND encoding = ${Encoding.alias}
     ORDER BY id LIMIT 1000`,
  );
  for (let found = page.all(0); found.length > 0; found = page.all(found.at(-1)?.id)) yield* found;
}

type End = { key: string; bytes: number } | 'redirects that loop' | 'redirects that lead nowhere';

function follow(store: Store, alias: Alias): End {
  const seen = new Set([alias.key]);
  for (let key = fromUtf8(alias.value); !seen.has(key);) {
    seen.add(key);
    const record = store.get(key);
    if (!record) return 'redirects that lead nowhere';
    if (record.encoding !== Encoding.alias) return { key, bytes: record.value.length };
    key = fromUtf8(record.value);
  }
  return 'redirects that loop';
}

/**
 * Points each alias at the end of its chain, and drops those that have none. Where copying the
 * targets' values at most doubles the table, it does so, which is cheaper than a second round for
 * every lookup. Returns whether lookups need that round.
 */
export function resolveAliases(
  store: Store,
  rules: KeyRules,
  count: (label: string) => void,
): boolean {
  // Such an alias sits in its target's row, and needs neither a copy nor a round.
  const besideTarget = (key: string, target: string): boolean =>
    rules.fold !== undefined && rules.fold(key) === rules.fold(target);

  store.db.exec('CREATE TEMP TABLE broken (id INTEGER PRIMARY KEY)');
  let copyBytes = 0;
  for (const alias of aliases(store)) {
    const end = follow(store, alias);
    if (typeof end === 'string') {
      count(end);
      store.sql('INSERT INTO broken VALUES (?)').run(alias.id);
    } else {
      count('redirects resolved');
      store.put(alias.key, encodeAlias(end.key), end.key);
      if (!besideTarget(alias.key, end.key)) copyBytes += end.bytes;
    }
  }
  store.db.exec('DELETE FROM records WHERE id IN broken; DROP TABLE broken');
  if (copyBytes === 0) return false;

  const tableBytes =
    store.sql<number>('SELECT total(length(value)) FROM records').pluck().get() ?? 0;
  if (copyBytes > tableBytes) return true;
  for (const alias of aliases(store)) {
    const target = fromUtf8(alias.value);
    const record = store.get(target);
    if (record && !besideTarget(alias.key, target)) store.put(alias.key, record, target);
  }
  return false;
}
