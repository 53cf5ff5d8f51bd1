import { Argument, Command } from 'commander';
import { formatBytes } from '../../protocol/bytes.ts';
import { download } from '../download/download.ts';
import { type SourceName, SOURCES } from '../download/sources.ts';
import { jsonOption } from './options.ts';
import { print, quoted } from './output.ts';
import { withProgress } from './progress.ts';

interface Flags {
  dir: string;
  language: string;
  mirror?: string;
  json?: boolean;
}

async function run(name: SourceName, { dir, language, mirror, json }: Flags): Promise<void> {
  const source = SOURCES[name];
  const base = mirror ?? source.base;
  const { file, bytes, verified, date } = await withProgress((bar) =>
    download({
      source,
      base,
      folder: dir,
      language,
      firstPauseMs: 1000,
      warn: bar.note,
      onStep: bar.show,
    }),
  );
  const dated = date === undefined ? [] : ['--source-date', date];
  const words = ['import', file, '--name', name, '--kind', source.kind, ...source.flags, ...dated];
  if (json) {
    print(JSON.stringify({ file, bytes, verified, import: words }));
    return;
  }
  print(`Saved ${file} (${formatBytes(bytes)}, checked by ${verified}). To import it:`);
  print(`npx blindfetch ${words.map(quoted).join(' ')}`);
}

export const downloadCommand = new Command('download')
  .description('fetch a full public dataset from its makers, resuming and verifying')
  .addArgument(new Argument('<dataset>').choices(Object.keys(SOURCES)))
  .option('--dir <dir>', 'the folder to save it in', 'downloads')
  .option('--language <code>', 'which Wikipedia, such as de or simple', 'en')
  .option('--mirror <url>', "an address to use in place of the source's own")
  .addOption(jsonOption())
  .action(run);
