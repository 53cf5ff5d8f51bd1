/** Datasets for tests. Each is imported when a test first needs it, and kept for the run. */
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

export interface Fixture {
  name: string;
  /** What `import` is given: the name of a file, or of a folder. */
  file: string;
  /** The file's content, or that of each of the folder's files by its path. */
  content: string | Buffer | Record<string, string | Buffer>;
  /** `packed`, unless it is given. */
  scheme?: string;
  flags: string[];
}

export const flags = (values: Record<string, string>): string[] =>
  Object.entries(values).flatMap(([name, value]) => [`--${name}`, value]);

const COMMAND = new URL('../../dist/server/cli/import.js', import.meta.url).href;

/** Runs `blindfetch import` once for each list of arguments, in one process. */
const IMPORT_EACH = `
  import(${JSON.stringify(COMMAND)}).then(async ({ importCommand }) => {
    for (const args of JSON.parse(process.argv[1])) {
      await importCommand.parseAsync(args, { from: 'user' });
    }
  });`;

function runFolder(): string {
  const folder = process.env.RUN_FOLDER;
  if (!folder) throw new Error('The run has no folder.');
  return folder;
}

const homeOf = (fixture: Fixture): string =>
  join(runFolder(), createHash('sha256').update(JSON.stringify(fixture)).digest('hex'));

async function write(path: string, content: Fixture['content']): Promise<void> {
  if (typeof content === 'string' || Buffer.isBuffer(content)) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  } else for (const [name, inner] of Object.entries(content)) await write(join(path, name), inner);
}

async function importAll(fixtures: Fixture[]): Promise<void> {
  const work = await mkdtemp(join(runFolder(), 'import-'));
  const commands = [];
  for (const { name, file, content, scheme = 'packed', flags: own } of fixtures) {
    const path = join(work, name, 'input', file);
    await write(path, content);
    commands.push([path, ...flags({ name, scheme, data: join(work, name, 'data') }), ...own]);
  }
  await promisify(execFile)(process.execPath, ['-e', IMPORT_EACH, JSON.stringify(commands)]);
  for (const fixture of fixtures) {
    await rename(join(work, fixture.name, 'data'), homeOf(fixture)).catch((error) => {
      // Another worker may have been quicker.
      if (!existsSync(homeOf(fixture))) throw error;
    });
  }
}

/** A new data folder that holds `fixtures`. */
export async function folderOf(fixtures: Fixture[]): Promise<string> {
  const missing = fixtures.filter((fixture) => !existsSync(homeOf(fixture)));
  if (missing.length > 0) await importAll(missing);
  const folder = await mkdtemp(join(runFolder(), 'data-'));
  for (const fixture of fixtures) await cp(homeOf(fixture), folder, { recursive: true });
  return folder;
}
