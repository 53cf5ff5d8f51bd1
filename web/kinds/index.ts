import type { DatasetSummary } from '../../client/browser.ts';
import { isKind, type Kind } from '../../protocol/kinds/index.ts';
import { capitalised } from '../format.ts';
import { familiesOf, type Family } from '../schemes.ts';
import { bitcoinView } from './bitcoin.tsx';
import { blocklistView } from './blocklist.tsx';
import { certificatesView } from './certificates.tsx';
import { dnsView } from './dns.tsx';
import { filesView } from './files.tsx';
import { kvView } from './kv.tsx';
import type { KindView } from './types.ts';
import { wikipediaView } from './wikipedia.tsx';

/** All are in the first bundle. A kind's own page is fetched when it opens, whatever the key. */
const VIEWS: Record<Kind, KindView> = {
  wikipedia: wikipediaView,
  dns: dnsView,
  bitcoin: bitcoinView,
  blocklist: blocklistView,
  certificates: certificatesView,
  files: filesView,
  kv: kvView,
};

export function viewOf({ kind }: DatasetSummary): KindView {
  return isKind(kind) ? VIEWS[kind] : kvView;
}

/** A dataset that is named after its kind goes by the kind's label. */
export function titleOf(dataset: DatasetSummary): string {
  return dataset.name === dataset.kind ? viewOf(dataset).label : capitalised(dataset.name);
}

/** The pages of `datasets`: by kind, in the order of `VIEWS`. */
export function inDisplayOrder(datasets: readonly DatasetSummary[]): Family[] {
  const rank = ([base]: Family): number => Object.values(VIEWS).indexOf(viewOf(base));
  return familiesOf(datasets).sort((a, b) => rank(a) - rank(b));
}
