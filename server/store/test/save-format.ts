/** `tsx server/store/test/save-format.ts`: keeps stores of today's format. Run it once per format. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { importDataset } from '../../import/pipeline.ts';
import { readDataset } from '../datasets.ts';
import { SAMPLES } from './samples.ts';

const scratch = mkdtempSync(join(tmpdir(), 'blindfetch-format-'));
const [data, input] = [join(scratch, 'data'), join(scratch, 'input')];
for (const [name, { text, ...request }] of Object.entries(SAMPLES)) {
  writeFileSync(input, text);
  await importDataset({ ...request, files: [input], data, name });
  readDataset(data, name, ({ db }) => {
    db.exec(
      `UPDATE recipe SET json = json_set(json, '$.request.files[0]', '/nonexistent/input'); VACUUM`,
    );
    const folder = join(
      import.meta.dirname,
      `format-${db.pragma('user_version', { simple: true })}`,
    );
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${name}.sqlite.gz`), gzipSync(db.serialize()));
  });
}
rmSync(scratch, { recursive: true });
