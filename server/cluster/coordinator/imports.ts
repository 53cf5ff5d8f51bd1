/** Takes a file that is not the cluster's, such as a new import, into the cluster or out of the way. */
import type { Base } from '../entries.ts';
import type { History } from '../history.ts';
import type { OpenCopy } from './local-copy.ts';
import type { Replica } from './replica.ts';
import { uploadBase } from './upload.ts';

/** Whether a file that was found at the start may replace what the cluster has. */
function isNewer(
  { head, horizon }: History,
  { importedAt, epoch }: Pick<Base, 'importedAt' | 'epoch'>,
) {
  // Coordinators may be filling a new journal from copies of one import. The latest is best.
  const isFirst = head?.type === 'base' && head.previous === 0 && head.importedAt === importedAt;
  return importedAt > horizon || (isFirst && epoch > head.epoch);
}

function latestEpoch({ head }: History): number {
  return head && head.type !== 'removal' ? head.epoch : 0;
}

/** Epochs must rise, since clients name hints by them. And no two steps may share a state. */
async function raiseEpoch(replica: Replica, open: OpenCopy, margin: number): Promise<void> {
  const { store } = open;
  await replica.copy.locked(open, () => {
    const [{ history }, { manifest }] = [replica, store];
    const isTaken = replica.stepOf(open) !== undefined;
    if (history.exists ? !isTaken && manifest.epoch <= latestEpoch(history) : isTaken) {
      const epoch = Math.max(manifest.epoch, latestEpoch(history)) + margin;
      store.manifest = { ...manifest, epoch };
    }
    store.db.exec('COMMIT');
    return Promise.resolve();
  });
}

/**
 * A file that has `arrived` while the coordinator runs replaces the cluster's dataset. So does an
 * import that is newer than all that the cluster has had. Any other would undo acknowledged writes,
 * and false is returned.
 */
export async function publish(
  replica: Replica,
  open: OpenCopy,
  arrived: boolean,
): Promise<boolean> {
  const { history, copy, cluster } = replica;
  const { importedAt, epoch } = open.store.manifest;
  const mayReplace = (): boolean => arrived || isNewer(history, { importedAt, epoch });
  for (let margin = 1; mayReplace();) {
    await raiseEpoch(replica, open, margin);
    const before = latestEpoch(history);
    const base = await copy.withDraft(async (draft) => {
      await open.store.db.backup(draft);
      return uploadBase(cluster.journal.blobs, draft, replica.spread());
    });
    // The journal may have moved during the upload, so all is judged again.
    const isDue = () =>
      !history.find(base.state) && mayReplace() && base.epoch > latestEpoch(history);
    if (await replica.append(base, () => (isDue() ? history.version : undefined))) {
      replica.log(`epoch ${base.epoch} is in the cluster`);
    }
    if (history.find(base.state)) return true;
    margin = 4 * (Math.abs(latestEpoch(history) - before) + margin);
  }
  return false;
}
