import { bitcoinKeys } from '../../../protocol/kinds/bitcoin.ts';
import { at, fault, place } from '../input/faults.ts';
import { filledWidth, openTable } from '../input/table.ts';
import { openTexts, refuseBlank, type TextFile } from '../input/text.ts';
import type { Importer, ImportOptions, ImportSink, SourceRecord } from '../types.ts';
import { findLayout, findStart } from './layout.ts';
import { Ledger } from './ledger.ts';

const SEPARATORS = ['\t', ';', '|', ',', ':', ' '];

/**
 * What dumps put in place of an address for outputs that have none: a tagged hash of the script,
 * a bare public key, or a word. None of these is within a few typing errors of an address.
 */
const NOT_AN_ADDRESS =
  /^(?:|[a-z]-[0-9a-f]{32,}|0[23][0-9a-f]{64}|04[0-9a-f]{128}|non-?standard|nulldata|unknown|OP_.*)$/i;

async function* readBalances(
  file: TextFile,
  options: ImportOptions,
  sink: ImportSink,
): AsyncGenerator<SourceRecord, void> {
  refuseBlank(file);
  if (/^\s*[[{<]/.test(file.head)) {
    throw fault(file.name, 'the file is JSON or XML', 'export addresses and amounts as CSV');
  }
  const wanted = [options.key, options.value].filter((name) => name !== undefined);
  const { head, all } = await openTable(file, SEPARATORS, wanted);
  const { header, first } = findStart(head);
  const start = (header ?? first)?.line ?? 1;
  const layout = at(place(file.name, start), () => findLayout(header, first, options));

  const ledger = new Ledger(layout.unit);
  let addresses = 0;
  let firstWithout: string | undefined;
  try {
    for await (const { cells, line } of all) {
      if (line === header?.line) continue;
      const where = place(file.name, line);
      const cell = cells[layout.address]?.trim() ?? '';
      if (line < start || cells[0]?.startsWith('#') || /^totals?:?$/i.test(cell)) {
        sink.count('titles, comments and totals');
      } else if (cell === header?.cells[layout.address]?.trim()) {
        sink.count('repeated headers');
      } else if (NOT_AN_ADDRESS.test(cell)) {
        firstWithout ??= where;
        sink.count('rows without an address');
      } else if (filledWidth(cells) > layout.width) {
        const cause = `the row has more than the table's ${String(layout.width)} cells`;
        throw fault(where, cause, 'put quotes around an amount that holds the separator');
      } else {
        const address = at(where, () => bitcoinKeys.normalise(cell, {}));
        addresses++;
        yield* ledger.add({ address, amount: cells[layout.amount] ?? '', where });
      }
    }
    if (addresses === 0 && firstWithout !== undefined) {
      throw fault(firstWithout, 'no row holds an address', "name the addresses' column with --key");
    }
    yield* ledger.finish();
  } finally {
    ledger.close();
  }
}

export const importBitcoin: Importer = async function* (files, options, sink) {
  for await (const file of openTexts(files, sink, options))
    yield* readBalances(file, options, sink);
};
