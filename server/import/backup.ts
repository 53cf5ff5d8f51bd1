/** A backup is a data folder. Both ways, a dataset is copied to a draft, checked and swapped in. */
import { realpathSync } from 'node:fs';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';
import type { Manifest } from '../../protocol/manifest.ts';
import { openDataset, requireFile } from '../store/datasets.ts';
import { sqliteCode } from '../store/faults.ts';
import { currentFile, publishDraft } from '../store/folder.ts';
import { Store } from '../store/store.ts';
import { withDraft } from './draft.ts';
import { nextEpoch, publish } from './publish.ts';
import { selfTest, type TestSettings } from './self-test.ts';
import { begin } from './steps.ts';

export interface CopyRequest extends TestSettings {
  from: string;
  to: string;
  name: string;
}

function damaged(file: string, detail: string): BlindfetchError {
  return new BlindfetchError(
    'STORE_UNREADABLE',
    `${file} is damaged (${detail}). Nothing is copied.`,
  );
}

/** One epoch, whole, whatever a server writes meanwhile. */
function snapshot({ from, name }: CopyRequest, draft: string): void {
  const source = openDataset(from, name);
  try {
    source.db.exec('BEGIN');
    const verdict = String(source.db.pragma('integrity_check(1)', { simple: true }));
    source.rollBack();
    if (verdict !== 'ok') throw damaged(source.db.name, verdict.replace(/\s+/g, ' '));
    source.sql('VACUUM INTO ?').run(draft);
  } catch (error) {
    const isCorrupt = /^SQLITE_(CORRUPT|NOTADB)/.test(sqliteCode(error));
    throw isCorrupt ? damaged(source.db.name, messageOf(error)) : error;
  } finally {
    source.close();
  }
}

async function copy(
  request: CopyRequest,
  finish: (copied: Store) => Manifest | Promise<Manifest>,
): Promise<Manifest> {
  const { from, to, name, onStep } = request;
  const [source, replaced] = [requireFile(from, name), currentFile(to, name)];
  if (replaced !== undefined && realpathSync(replaced) === realpathSync(source)) {
    throw new BlindfetchError('INVALID_ARGUMENT', `${from} and ${to} are the same folder.`);
  }
  // This refuses to replace a newer format.
  nextEpoch({ data: to, name });
  return withDraft(to, name, async (draft) => {
    begin('Copying', onStep);
    snapshot(request, draft);
    const store = Store.open(draft);
    try {
      return await finish(store);
    } finally {
      store.close();
    }
  });
}

export function backUp(request: CopyRequest): Promise<Manifest> {
  return copy(request, (store) => {
    const { manifest, db } = store;
    store.close();
    publishDraft(db.name, () => undefined);
    return manifest;
  });
}

/** As with an import, the copy is tested first, and takes a later epoch than what it replaces. */
export function restore(request: CopyRequest): Promise<Manifest> {
  const { to: data, name } = request;
  return copy(request, async (store) => {
    store.manifest = { ...store.manifest, name };
    await selfTest(store, request);
    return publish(store, { data, name });
  });
}
