/** What planning and placing need to know of a store's records, from one pass over their sizes. */
import type { KeyRules } from '../../../protocol/kinds/types.ts';
import { Pace } from '../../util/pace.ts';
import { CellReader, recordCells } from '../cells.ts';
import { Sizes } from '../sizes.ts';
import type { Store } from '../store.ts';
import { recordSizeAt } from './entries.ts';
import type { SizeCounts } from './row-sizing.ts';
import { chooseShapes, type Compaction, SAMPLE_RECORDS } from './shapes.ts';

export interface Survey extends Pick<Sizes, 'count' | 'bytes' | 'squares' | 'longest'> {
  valueSizes: SizeCounts;
  /** Whether each lookup starts with a round that follows an alias. */
  indirect: boolean;
  /** Where compact entries would pay, for a scheme that fetches rows by their numbers. */
  compaction: Compaction | undefined;
}

/** An id from each of so many equal stretches of the store, at no fixed period. */
function samplePlaces(count: number): number[] {
  if (count < SAMPLE_RECORDS) return [];
  return Array.from({ length: SAMPLE_RECORDS }, (_, i) => {
    const startOf = (stretch: number): number => Math.floor((stretch * count) / SAMPLE_RECORDS);
    return startOf(i) + Math.floor(((i * i * Math.SQRT2) % 1) * (startOf(i + 1) - startOf(i)));
  });
}

async function measure(store: Store, places: number[]): Promise<[Sizes, sampled: number[]]> {
  const [sizes, sampled, pace] = [new Sizes(), [] as number[], new Pace()];
  for (const batch of recordCells(store, 'octet_length(key), length(value)')) {
    for (const cells = new CellReader(batch); !cells.done;) {
      const id = cells.number();
      if (sizes.count === places[sampled.length]) sampled.push(id);
      sizes.add(id, cells.number(), cells.number());
    }
    if (pace.due) await pace.rest();
  }
  return [sizes, sampled];
}

/** `loaded` spares the pass, for a store that holds just what its `Loader` was given. */
export async function surveyRecords(
  store: Store,
  { fold }: KeyRules,
  indirect: boolean,
  loaded?: Sizes,
): Promise<Survey> {
  // Near spellings and aliases are found by comparing keys, which compact entries lack.
  const places = fold || indirect ? [] : samplePlaces(loaded?.count ?? store.count());
  const [{ count, bytes, squares, ofValues, longest }, sampled] = loaded
    ? [loaded, places.map((place) => place + 1)]
    : await measure(store, places);
  const compaction = chooseShapes(
    sampled.flatMap((id) => recordSizeAt(store, id) ?? []),
    bytes,
  );
  const valueSizes = [...ofValues].sort(([a], [b]) => b - a);
  return { count, bytes, squares, valueSizes, indirect, longest, compaction };
}
