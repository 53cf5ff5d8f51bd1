import fc from 'fast-check';
import { expect, it } from 'vitest';
import { surveyRecords } from './layout/survey.ts';
import { Loader } from './loader.ts';
import { Store } from './store.ts';
import { encodeAlias, encodeValue } from './values.ts';

const recordsOf = (store: Store) =>
  store.sql('SELECT hex(key), encoding, target, value FROM records ORDER BY id').all();

it('leaves what one put after another would, in a sound store', () => {
  const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 60, size: 'max' }), fc.lorem());
  const alike = ['a', 'a\0', 'a\0b', 'A', 'é', '\ud800', '\ud801', '\ufffd', '😀'];
  const key = fc.oneof(fc.constantFrom(...alike), text);
  const value = fc.oneof(
    text,
    fc.jsonValue(),
    text.map((some) => some.repeat(3000)),
  );
  const list = fc.array(fc.tuple(key, value, fc.boolean()), { size: 'medium' });
  const sorted = fc
    .uniqueArray(fc.tuple(key, value, fc.boolean()), { selector: ([name]) => name })
    .map((records) => records.sort(([a], [b]) => (a < b ? -1 : 1)));
  const sortedAtFirst = fc.tuple(sorted, list).map((lists) => lists.flat());
  fc.assert(
    fc.property(fc.oneof(list, sorted, sortedAtFirst), (records) => {
      const [loaded, put] = [Store.createDraft(':memory:'), Store.createDraft(':memory:')];
      const loader = new Loader(loaded);
      let replaced = 0;
      for (const [name, some, isAlias] of records) {
        if (isAlias) loader.addStored(name, encodeAlias(name));
        else loader.addValue(name, some);
        if (!put.put(name, isAlias ? encodeAlias(name) : encodeValue(some))) replaced++;
      }
      expect([loader.finish().count, recordsOf(loaded)]).toEqual([replaced, recordsOf(put)]);
      expect(loaded.db.pragma('integrity_check')).toBe('ok');
      for (const [name] of records) expect(loaded.put(name, encodeValue(1))).toBe(false);
      loaded.close();
      put.close();
    }),
    { seed: 17, numRuns: 100 },
  );
});

it('finds a repeat after many batches of keys in order', () => {
  const store = Store.createDraft(':memory:');
  const loader = new Loader(store);
  for (let i = 100_000; i < 130_000; i++) loader.addValue(String(i), i);
  loader.addValue('100007', 'last');
  expect(loader.finish()).toEqual({ count: 1, first: [{ index: 30_000, key: '100007' }] });
  expect([store.count(), store.get('100007')?.value]).toEqual([
    30_000,
    new TextEncoder().encode('"last"'),
  ]);
  expect(store.db.pragma('integrity_check')).toBe('ok');
  store.close();
});

it('knows the sizes that a pass over the store would find', async () => {
  const store = Store.createDraft(':memory:');
  const loader = new Loader(store);
  for (let i = 0; i < 20_000; i++)
    loader.addValue(`ключ ${(i * 7919) % 20_000}`, i % 5000 === 9 ? 'é'.repeat(i) : { count: i });
  loader.finish();
  const survey = await surveyRecords(store, {}, false, loader.sizes);
  expect(survey.compaction).toBeDefined();
  expect(survey).toEqual(await surveyRecords(store, {}, false));
  store.close();
});
