/** Answers one query per table through the bare addon, as a process that an emulator can afford. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { deserialize, serialize } from 'node:v8';

const addon = createRequire(import.meta.url)('#addon');
const replies = [];
for (const { spec, data, upload, query } of deserialize(readFileSync(0))) {
  const table = addon.openTable(...spec, addon.createPool(1));
  await addon.writeRows(table, 0, data);
  await addon.commit(table);
  const keys = upload.length > 0 ? await addon.loadKeys(table, upload) : undefined;
  const [reply] = await addon.answer(table, [{ keys, query }]);
  const { hintBytes } = addon.describe(...spec);
  replies.push({ reply, hint: hintBytes > 0 ? await addon.readHint(table, 0, hintBytes) : [] });
}
process.stdout.write(serialize({ isa: addon.isa(), replies }));
