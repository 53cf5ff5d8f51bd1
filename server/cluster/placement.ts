/**
 * Which workers hold a table's shards. Each member works this out for itself from the list of
 * workers, by rendezvous hashing with a cap on each worker's load, so nobody hands out work.
 */
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';

const known = new LRUCache<string, string[][]>({ max: 1024 });

/** Each member in its order of preference for this subject. */
export function ranked(subject: string, members: string[]): string[] {
  const scores = new Map(members.map((id) => [id, hash('sha256', `${subject} ${id}`)]));
  return members.toSorted((a, b) => ((scores.get(a) ?? '') < (scores.get(b) ?? '') ? -1 : 1));
}

function compute(table: string, shards: number, replicas: number, workers: string[]): string[][] {
  const all = Array.from({ length: shards }, (_, shard) => ({
    choices: ranked(`${table} ${shard}`, workers),
    holders: [] as string[],
  }));
  const loads = new Map<string, number>();
  const load = (id: string): number => loads.get(id) ?? 0;
  for (let copy = 1; copy <= Math.min(replicas, workers.length); copy++) {
    const cap = Math.ceil((copy * shards) / workers.length);
    for (const { choices, holders } of all) {
      const free = choices.filter((id) => !holders.includes(id));
      const chosen =
        free.find((id) => load(id) < cap) ?? free.reduce((a, b) => (load(b) < load(a) ? b : a));
      holders.push(chosen);
      loads.set(chosen, load(chosen) + 1);
    }
  }
  return all.map(({ holders }) => holders);
}

/** Each shard's holders. The first of each are spread evenly, so one query keeps all workers busy. */
export function place(table: string, shards: number, replicas: number, workers: string[]) {
  const key = [table, shards, replicas, ...workers].join(' ');
  const holders = known.get(key) ?? compute(table, shards, replicas, workers);
  known.set(key, holders);
  return holders;
}
