import { join } from 'node:path';
import { BlindfetchError, hasCode, messageOf } from '../../protocol/errors.ts';
import { isDiskFull } from '../store/faults.ts';
import { discardDraft, newDraft } from '../store/folder.ts';

function importFault(error: unknown, folder: string): BlindfetchError {
  if (hasCode(error, 'MESSAGE_TOO_LARGE'))
    return new BlindfetchError('IMPORT_FAILED', error.message);
  if (error instanceof BlindfetchError) return error;
  const cause = isDiskFull(error)
    ? `the disk is full or refuses to take more (${messageOf(error)}). Free some space, and try again.`
    : messageOf(error);
  const message = `The dataset cannot be written to ${folder}: ${cause}`;
  return new BlindfetchError('IMPORT_FAILED', message, { cause: error });
}

/** Lends `fill` the path of a new draft, which is gone afterwards, and names what goes wrong. */
export async function withDraft<T>(
  data: string,
  name: string,
  fill: (draft: string) => Promise<T>,
): Promise<T> {
  let draft: string | undefined;
  const discard = (): void => {
    if (draft) discardDraft(draft);
  };
  process.once('exit', discard);
  try {
    draft = newDraft(data, name);
    return await fill(draft);
  } catch (error) {
    throw importFault(error, join(data, name));
  } finally {
    process.off('exit', discard);
    discard();
  }
}
