import { BlindfetchError, messageOf } from '../../protocol/errors.ts';

export function sqliteCode(error: unknown): string {
  const { code } = Object(error) as { code?: unknown };
  return typeof code === 'string' ? code : '';
}

/** A quota or a limit on file size shows in SQLite as a failed write, and not as a full disk. */
export function isDiskFull(error: unknown): boolean {
  return /^(SQLITE_(FULL|IOERR_(WRITE|SHMSIZE))|ENOSPC|EDQUOT|EFBIG)$/.test(sqliteCode(error));
}

/** Names the failures of a write that the operator can cure. Any other passes unchanged. */
export function writeFault(error: unknown): unknown {
  const code = sqliteCode(error);
  if (isDiskFull(error)) {
    return new BlindfetchError(
      'STORE_FULL',
      `The server's disk is full or refuses to take more (${messageOf(error)}). Nothing was ` +
        'written. Free some space, and write again.',
    );
  }
  if (/^SQLITE_(READONLY|CANTOPEN)/.test(code)) {
    return new BlindfetchError(
      'READ_ONLY',
      `The server may not change this dataset's files (${messageOf(error)}). Nothing was written.`,
    );
  }
  return error;
}

export function unavailable(name: string): BlindfetchError {
  return new BlindfetchError(
    'DATASET_UNAVAILABLE',
    `The dataset "${name}" could not be loaded. The server's log says why.`,
  );
}

export function lockedOut(): BlindfetchError {
  return new BlindfetchError(
    'OVERLOADED',
    'Another process keeps this dataset locked. Nothing was written; try again shortly.',
  );
}
