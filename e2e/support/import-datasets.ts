import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { FIXTURES } from './datasets.ts';
import { CLI } from './server.ts';

/** Imports the fixtures once for the whole run, and returns what removes them. */
export default async function importDatasets(): Promise<() => Promise<void>> {
  const folder = await mkdtemp(join(tmpdir(), 'blindfetch-e2e-'));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  const data = join(folder, 'data');
  try {
    for (const { name, file, content, scheme = 'spiral', flags } of FIXTURES) {
      const path = join(folder, file);
      await writeFile(path, content);
      const target = ['--name', name, '--scheme', scheme, '--data', data];
      const args = [CLI, 'import', path, ...target, ...flags];
      await promisify(execFile)(process.execPath, args);
    }
  } catch (error) {
    await remove();
    throw error;
  }
  process.env.E2E_DATA = data;
  return remove;
}
