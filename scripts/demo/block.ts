import { sha256 } from '@noble/hashes/sha2.js';
import { createBase58check, hex } from '@scure/base';

const HEADER_BYTES = 80;
const OUTPOINT_BYTES = 36;

/** The standard scripts that have an address, with that address's version byte. */
const ADDRESS_SCRIPTS = [
  { pattern: /^76a914([0-9a-f]{40})88ac$/, version: '00' }, // Pay to public key hash
  { pattern: /^a914([0-9a-f]{40})87$/, version: '05' }, // Pay to script hash
];

const base58check = createBase58check(sha256);

interface Output {
  satoshis: bigint;
  script: string;
}

class Reader {
  offset = 0;
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  take(length: number): Buffer {
    if (this.offset + length > this.bytes.length) throw new Error('the block is cut short');
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }

  /** Bitcoin's CompactSize. Nothing in a block needs its eight-byte form. */
  count(): number {
    const first = this.take(1).readUInt8();
    if (first < 0xfd) return first;
    return first === 0xfd ? this.take(2).readUInt16LE() : this.take(4).readUInt32LE();
  }

  list<T>(item: () => T): T[] {
    return Array.from({ length: this.count() }, item);
  }
}

/** An input names an output by its transaction's hash and its index; `spends` holds those. */
function readTransaction(reader: Reader): {
  hash: Uint8Array;
  spends: string[];
  outputs: Output[];
} {
  const start = reader.offset;
  reader.take(4); // Version
  const spends = reader.list(() => {
    const outpoint = reader.take(OUTPOINT_BYTES);
    reader.take(reader.count() + 4); // Script and sequence
    return `${hex.encode(outpoint.subarray(0, 32))}:${outpoint.readUInt32LE(32)}`;
  });
  if (spends.length === 0) throw new Error('the block has witness data, which is not supported');
  const outputs = reader.list(() => ({
    satoshis: reader.take(8).readBigUInt64LE(),
    script: hex.encode(reader.take(reader.count())),
  }));
  reader.take(4); // Lock time
  return { hash: sha256(sha256(reader.bytes.subarray(start, reader.offset))), spends, outputs };
}

function addressOf(script: string): string | undefined {
  for (const { pattern, version } of ADDRESS_SCRIPTS) {
    const hash = pattern.exec(script)?.[1];
    if (hash) return base58check.encode(hex.decode(version + hash));
  }
  return undefined;
}

/**
 * The satoshis that each address receives in a block from before SegWit and has not spent by the
 * block's end. Outputs without an address are left out.
 */
export function unspentByAddress(block: Buffer): Map<string, bigint> {
  const reader = new Reader(block);
  reader.take(HEADER_BYTES);
  const unspent = new Map<string, Output>();
  for (const { hash, spends, outputs } of reader.list(() => readTransaction(reader))) {
    for (const outpoint of spends) unspent.delete(outpoint);
    outputs.forEach((output, index) => unspent.set(`${hex.encode(hash)}:${index}`, output));
  }

  const totals = new Map<string, bigint>();
  for (const { satoshis, script } of unspent.values()) {
    const address = addressOf(script);
    if (address) totals.set(address, (totals.get(address) ?? 0n) + satoshis);
  }
  return totals;
}
