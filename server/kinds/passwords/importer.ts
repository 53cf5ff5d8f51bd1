/** Pwned Passwords' files, whole or by range, and plain lists of passwords. */
import {
  HASH_DIGITS,
  type HashName,
  hashOfPassword,
  passwordKeys,
} from '../../../protocol/kinds/passwords/index.ts';
import { inBatches, readEach } from '../../formats/batches.ts';
import { at, fault, place } from '../../formats/faults.ts';
import type { Importer, ImportOptions, ImportSink, SourceRecord } from '../../formats/importer.ts';
import { openTexts } from '../../formats/open.ts';
import { ScratchTable } from '../../formats/scratch-table.ts';
import { type Line, readLineLists, refuseBlank, type TextFile } from '../../formats/text.ts';
import { encodeValue } from '../../store/values.ts';
import { BLANK_LINE, filesIn, HASH_LINE, type HashLayout, layoutOf } from './layout.ts';

interface PasswordOptions extends ImportOptions {
  hash?: HashName | undefined;
  plain?: boolean | undefined;
}

/** Nearly all counts are small, and those are encoded once. */
const SMALL_COUNTS = Array.from({ length: 1000 }, (_, count) => encodeValue({ count }));

async function* readHashes(file: TextFile, { hash, prefix }: HashLayout, sink: ImportSink) {
  const digits = HASH_DIGITS[hash] - prefix.length;
  const asPublished = new RegExp(`^[0-9A-F]{${digits}}:[1-9]\\d{0,14}$`);
  let hasBegun = false;
  function recordOf(suffix: string, count: number, where: string): SourceRecord {
    hasBegun = true;
    return { key: prefix + suffix, stored: SMALL_COUNTS[count] ?? encodeValue({ count }), where };
  }
  function read({ text, number }: Line): SourceRecord | undefined {
    const where = place(file.name, number);
    if (asPublished.test(text))
      return recordOf(text.slice(0, digits), Number(text.slice(digits + 1)), where);
    const [, suffix, count = '1'] = HASH_LINE.exec(text) ?? [];
    if (suffix?.length === digits) {
      if (Number(count) > 0) return recordOf(suffix.toUpperCase(), Number(count), where);
      hasBegun = true;
      // The service pads a range with made-up hashes.
      sink.count('hashes that were never seen (left out)');
    } else if (BLANK_LINE.test(text)) return undefined;
    else if (hasBegun || /[0-9a-f]{20}/i.test(text)) {
      const cause = `the line is not a hash of ${digits} digits and a count`;
      throw fault(where, cause, 'correct or remove it, and check that the file is whole');
    } else sink.count('lines above the hashes (left out)');
    return undefined;
  }
  for await (const lines of readLineLists(file)) yield* readEach(lines, read);
}

/** Every line is one sighting of a password, spaces included. */
async function gatherPasswords(
  file: TextFile,
  { hash, plain }: PasswordOptions & { hash: HashName },
  into: ScratchTable,
): Promise<void> {
  const options = { hash };
  let [count, padded] = [0, 0];
  await passwordKeys.load(options);
  for await (const lines of readLineLists(file)) {
    for (const { text, number } of lines) {
      if (text === '') continue;
      into.add(at(place(file.name, number), () => hashOfPassword(text, options)));
      count++;
      if (text.trim() !== text) padded++;
    }
  }
  if (padded > count / 2 && !plain) {
    const cause = 'most lines start or end with spaces, which would be part of each password';
    throw fault(file.name, cause, 'remove them, or pass --plain to keep them');
  }
}

export const importPasswords: Importer<PasswordOptions> = async function* (inputs, options, sink) {
  let { hash } = options;
  let plain: { seen: ScratchTable; where: string } | undefined;
  let hasHashes = false;
  try {
    for await (const file of openTexts(filesIn(inputs, sink), sink, options)) {
      refuseBlank(file);
      const layout = options.plain ? undefined : layoutOf(file, options.hash);
      if (layout ? plain : hasHashes) {
        throw fault(
          file.name,
          'the files mix hashes and passwords',
          'import each sort as a dataset of its own',
        );
      }
      hash ??= layout?.hash ?? 'sha1';
      if (layout && layout.hash !== hash) {
        throw fault(
          file.name,
          `its hashes are ${layout.hash}, not ${hash}`,
          'import it as a dataset of its own',
        );
      }
      sink.setKeyOptions({ hash });
      hasHashes = layout !== undefined;
      if (layout) yield* readHashes(file, layout, sink);
      else {
        plain ??= { seen: new ScratchTable(['hash']), where: file.name };
        await gatherPasswords(file, { ...options, hash }, plain.seen);
      }
    }
    if (!plain) return;
    const { seen, where } = plain;
    const totals = seen.select<[string, number]>('SELECT hash, count(*) FROM held GROUP BY hash');
    for (const batch of inBatches(totals))
      yield batch.map(([key, count]) => ({ key, value: { count }, where }));
  } finally {
    plain?.seen.close();
  }
};
