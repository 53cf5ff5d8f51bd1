/** `tsx bench/bitcoin-file.ts COUNT`: prints that many made-up balances, for timing an import. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { bech32 } from '@scure/base';

const LINES_PER_WRITE = 10_000;

function record(index: number): string {
  const program = createHash('sha1').update(String(index)).digest();
  return `${bech32.encode('bc', [0, ...bech32.toWords(program)])},${index * 7 + 1}\n`;
}

const count = Number(process.argv[2]);
if (!Number.isSafeInteger(count) || count < 0) throw new Error('usage: bitcoin-file.ts COUNT');
process.stdout.write('address,satoshis\n');
for (let first = 0; first < count; first += LINES_PER_WRITE) {
  const length = Math.min(LINES_PER_WRITE, count - first);
  const lines = Array.from({ length }, (_, i) => record(first + i)).join('');
  if (!process.stdout.write(lines)) await once(process.stdout, 'drain');
}
