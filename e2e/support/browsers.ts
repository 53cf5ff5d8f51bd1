import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The program that `variable` names, or else the first of `names` on the PATH. */
export function findProgram(variable: string, names: string[]): string | undefined {
  if (process.env[variable]) return process.env[variable];
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** Undefined leaves the choice to Playwright, which then needs its own download. */
export const findChromium = (): string | undefined =>
  findProgram('CHROMIUM', [
    'chromium-headless-shell',
    'chromium',
    'chromium-browser',
    'google-chrome',
  ]);
