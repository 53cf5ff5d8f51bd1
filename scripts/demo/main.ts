/** Builds the demo datasets in data/. Runs from the root of a built checkout. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { messageOf } from '../../protocol/errors.ts';
import { currentFile } from '../../server/store/folder.ts';
import { Store } from '../../server/store/store.ts';
import { bitcoin } from './bitcoin.ts';
import { blocklist } from './blocklist.ts';
import { buildDemo, type Workspace } from './build-demo.ts';
import { certificates } from './certificates.ts';
import { countries } from './countries.ts';
import { dns } from './dns.ts';
import { files } from './files.ts';
import { digest } from './stamps.ts';
import { wikipedia } from './wikipedia.ts';

const DATA = 'data';

async function cli(args: string[]): Promise<void> {
  const child = spawn(process.execPath, ['bin/blindfetch.js', ...args], {
    stdio: ['ignore', process.stderr, process.stderr],
  });
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error('A demo dataset could not be imported.');
}

function currentSource(name: string): string | undefined {
  const file = currentFile(DATA, name);
  if (file === undefined) return undefined;
  let store: Store | undefined;
  try {
    store = Store.open(file);
    return store.manifest.source.name;
  } catch (error) {
    // An unreadable file may be the operator's, so it counts as another source.
    console.error(`warning: ${messageOf(error)}`);
    return '';
  } finally {
    store?.close();
  }
}

try {
  const workspace: Workspace = {
    cache: '.cache',
    data: DATA,
    converterState: digest(['scripts/demo']),
    importerState: digest(['dist/protocol', 'dist/server', 'build/native/blindfetch.node']),
    cli,
    currentSource,
  };
  const gaps: string[] = [];
  for (const demo of [wikipedia, dns, bitcoin, blocklist, certificates, files, countries])
    gaps.push(...(await buildDemo(demo, workspace)));
  for (const gap of gaps) console.error(`warning: ${gap}`);
  if (gaps.length > 0) console.error('The rest works without it, and the next run tries again.');
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 2;
}
