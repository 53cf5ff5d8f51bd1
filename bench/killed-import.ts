/** `killed-import.ts DATA FILE N`: an import that prints its Nth stage, and is killed right there. */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { importDataset } from '../server/import/pipeline.ts';

const [data = '', file = '', fatal] = process.argv.slice(2);
let stages = 0;
let step = '';

function reach(stage: string): void {
  if (++stages < Number(fatal)) return;
  fs.writeSync(1, stage);
  process.kill(process.pid, 'SIGKILL');
}

for (const name of ['fsyncSync', 'linkSync', 'renameSync', 'rmSync'] as const) {
  const call = fs[name] as (...args: unknown[]) => void;
  fs[name] = (...args: unknown[]): void => {
    reach(`${step}, before ${name.replace('Sync', '')}`);
    call(...args);
  };
}
syncBuiltinESMExports();

await importDataset({
  files: [file],
  data,
  name: 'demo',
  kind: 'kv',
  scheme: 'spiral',
  onStep({ label, done, total = 0 }) {
    // A step that reports its progress is met once some of it is done.
    const isLong = ['Reading', 'Preparing'].includes(label);
    if (label !== step && (!isLong || done > total / 4)) reach((step = label));
  },
});
