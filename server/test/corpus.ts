/** Small generated texts, and BM25 from its definition, which shares no code with the index. */
import type { Records } from './random.ts';

/** Words `w0`, `w1` and so on, of which the first are the most common. */
export function generateTexts(count: number, words: number, vocabulary: number): Records {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const word = () => `w${Math.floor(vocabulary ** random()) - 1}`;
  return Array.from({ length: count }, (_, i) => [
    `D${i}`,
    Array.from({ length: 1 + Math.floor(2 * words * random()) }, word).join(' '),
  ]);
}

/** The best 16 with weights in steps of `scale`. Words are what spaces part. */
export function plainSearch(records: Records, query: string, scale: number) {
  const texts = records.map(([, text]) => text.toLowerCase().split(' '));
  const mean = texts.flat().length / texts.length;
  const hits = records.map(([title]) => ({ title, score: 0 }));
  for (const word of new Set(query.split(' '))) {
    const holders = texts.filter((text) => text.includes(word)).length;
    const idf = Math.log(1 + (texts.length - holders + 0.5) / (holders + 0.5));
    texts.forEach((text, i) => {
      const count = text.filter((other) => other === word).length;
      const weight = (idf * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * text.length) / mean));
      if (count > 0) hits[i]!.score += Math.max(1, Math.round(weight / scale));
    });
  }
  return hits
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, 16)
    .map(({ title, score }) => ({ title, score: score * scale }));
}
