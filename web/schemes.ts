/** The schemes as a visitor meets them, and datasets that offer the same data through several. */
import type { DatasetSummary } from '../client/browser.ts';

const SCHEMES = new Map([
  ['spiral', { label: 'Spiral', trait: 'Keys are uploaded once, and queries are small.' }],
  ['spiral-pack', { label: 'SpiralPack', trait: 'More keys up front, for a smaller reply.' }],
  [
    'spiral-stream',
    { label: 'SpiralStream', trait: 'A large query, for less work on the server.' },
  ],
  [
    'spiral-stream-pack',
    { label: 'SpiralStreamPack', trait: 'A large query, for the smallest reply to a long value.' },
  ],
  ['whispir', { label: 'WhisPIR', trait: 'Nothing to set up: small keys go with each query.' }],
  ['pantheon', { label: 'Pantheon', trait: 'The server matches a key it cannot read.' }],
  ['fastpir', { label: 'FastPIR', trait: 'A long query, for a short reply and little work.' }],
  ['packed', { label: 'Packed', trait: 'Nothing to set up: each lookup stands alone.' }],
  ['simple', { label: 'SimplePIR', trait: 'A hint is downloaded once, and lookups are quick.' }],
  ['double', { label: 'DoublePIR', trait: 'A hint is downloaded once, for very short values.' }],
]);

export function schemeOf({ scheme }: DatasetSummary): { label: string; trait?: string } {
  return SCHEMES.get(scheme) ?? { label: scheme };
}

/** `dns-pantheon` is a twin of `dns` if its scheme is `pantheon`, and its kind and source match. */
function isTwin(twin: DatasetSummary, base: DatasetSummary): boolean {
  return (
    twin.name === `${base.name}-${twin.scheme}` &&
    twin.scheme !== base.scheme &&
    twin.kind === base.kind &&
    twin.source.name === base.source.name
  );
}

/** The datasets that share a page. The first gives the page its title. */
export type Family = readonly [base: DatasetSummary, ...twins: DatasetSummary[]];

/** Each dataset is in exactly one family. */
export function familiesOf(datasets: readonly DatasetSummary[]): Family[] {
  const families: [DatasetSummary, ...DatasetSummary[]][] = [];
  // A name sorts before every name that extends it, so a base comes before its twins.
  for (const dataset of datasets.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const family = families.find(([base]) => isTwin(dataset, base));
    if (family) family.push(dataset);
    else families.push([dataset]);
  }
  return families;
}
