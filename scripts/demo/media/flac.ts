/** Mono, 16-bit FLAC (RFC 9639) in verbatim subframes: nothing is compressed, and all browsers play it. */

export const SAMPLE_RATE = 16_000;
export const BLOCK_SAMPLES = 4096;

export interface Flac {
  /** The signature and the STREAMINFO block. A file is this, then the frames. */
  header: Buffer;
  frames: Buffer[];
}

function crc(bytes: Uint8Array, bits: number, polynomial: number): number {
  let sum = 0;
  for (const byte of bytes) {
    sum ^= byte << (bits - 8);
    for (let i = 0; i < 8; i++) sum = (sum << 1) ^ (sum >> (bits - 1) ? polynomial : 0);
  }
  return sum;
}

function frameOf(samples: Float32Array, index: number): Buffer {
  // A fixed block size, of 4,096 samples at 16 kHz; one channel of 16 bits; the index as UTF-8.
  const header = Buffer.from([0xff, 0xf8, 0xc5, 0x08, ...Buffer.from(String.fromCharCode(index))]);
  const verbatim = Buffer.alloc(1 + 2 * BLOCK_SAMPLES);
  verbatim[0] = 0x02;
  samples.forEach((sample, i) => {
    verbatim.writeInt16BE(Math.round(32767 * Math.max(-1, Math.min(1, sample))), 1 + 2 * i);
  });
  const body = Buffer.concat([header, Buffer.of(crc(header, 8, 0x107)), verbatim]);
  const sum = crc(body, 16, 0x18005);
  return Buffer.concat([body, Buffer.of(sum >> 8, sum & 0xff)]);
}

/** Samples lie in [-1, 1]. The last block is filled with silence. */
export function encodeFlac(samples: Float32Array): Flac {
  const frames = Array.from({ length: Math.ceil(samples.length / BLOCK_SAMPLES) }, (_, i) =>
    frameOf(samples.subarray(i * BLOCK_SAMPLES, (i + 1) * BLOCK_SAMPLES), i),
  );
  // Frame sizes and the MD5 stay zero, which means unknown.
  const header = Buffer.alloc(42);
  header.write('fLaC');
  header.writeUInt32BE(0x80000022, 4);
  header.writeUInt16BE(BLOCK_SAMPLES, 8);
  header.writeUInt16BE(BLOCK_SAMPLES, 10);
  const total = BigInt(frames.length * BLOCK_SAMPLES);
  header.writeBigUInt64BE((BigInt(SAMPLE_RATE) << 44n) | (15n << 36n) | total, 18);
  return { header, frames };
}
