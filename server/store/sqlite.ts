import Database from 'better-sqlite3';
import { BlindfetchError, messageOf } from '../../protocol/errors.ts';

/** SQLite is built for one release of Node. Unchecked, a mismatch looks like a damaged dataset. */
export function requireSqlite(): void {
  try {
    new Database(':memory:').close();
  } catch (error) {
    const cause = messageOf(error).split('\n')[0] ?? '';
    throw new BlindfetchError(
      'UNSUPPORTED',
      `SQLite was not built for this system and Node ${process.version}; run ` +
        `\`npx blindfetch rebuild\`. (${cause})`,
    );
  }
}
