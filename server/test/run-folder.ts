import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Makes the folder that holds what outlives a test file, and returns what removes it. */
export default async function makeRunFolder(): Promise<() => Promise<void>> {
  const folder = await mkdtemp(join(tmpdir(), 'blindfetch-run-'));
  process.env.RUN_FOLDER = folder;
  return () => rm(folder, { recursive: true, force: true });
}
