/**
 * Baseline H.264 with no transform: a macroblock is sent raw (I_PCM) where it has changed, and
 * skipped where it has not. That is small enough for a drawing, and needs no codec at set-up.
 */

/** A macroblock is 16 × 16 samples of Y, then 8 × 8 of Cb, then 8 × 8 of Cr. */
export const MACROBLOCK_BYTES = 384;
export const CODEC = 'avc1.42c01e';

class NalUnit {
  private readonly bytes: number[] = [];
  private word = 0;
  private held = 0;
  private zeros = 0;

  constructor(header: number) {
    this.bits(header, 8);
  }

  bits(value: number, count: number): this {
    for (let bit = count - 1; bit >= 0; bit--) {
      this.word = (this.word << 1) | ((value >> bit) & 1);
      if (++this.held === 8) this.byte(this.word);
    }
    return this;
  }

  /** Exp-Golomb codes. A signed zero is the same as an unsigned one. */
  ue(...values: number[]): this {
    for (const value of values) this.bits(value + 1, 2 * (31 - Math.clz32(value + 1)) + 1);
    return this;
  }

  aligned(raw: Iterable<number>): this {
    this.bits(0, (8 - this.held) % 8);
    for (const byte of raw) this.byte(byte);
    return this;
  }

  end(): number[] {
    return this.bits(1, 1).aligned([]).bytes;
  }

  /** Escapes what would read as a start code. */
  private byte(value: number): void {
    if (this.zeros === 2 && value <= 3) {
      this.bytes.push(3);
      this.zeros = 0;
    }
    this.bytes.push(value);
    this.zeros = value === 0 ? this.zeros + 1 : 0;
    this.word = this.held = 0;
  }
}

function withLength(unit: number[], lengthBytes: number): Buffer {
  const length = Buffer.alloc(lengthBytes);
  length.writeUIntBE(unit.length, 0, lengthBytes);
  return Buffer.concat([length, Buffer.from(unit)]);
}

/** The decoder configuration record, for a picture of this many macroblocks. */
export function configurationOf(across: number, down: number): Buffer {
  const profile = [0x42, 0xc0, 0x1e];
  // Eight-bit frame numbers, output in decoding order, one reference frame; whole frames, uncropped.
  const sequence = new NalUnit(0x67).aligned(profile).ue(0, 4, 2, 1).bits(0, 1);
  sequence.ue(across - 1, down - 1).bits(0b1100, 4);
  // CAVLC and all defaults, but that slices may turn the deblocking filter off.
  const picture = new NalUnit(0x68).ue(0, 0).bits(0, 2).ue(0, 0, 0).bits(0, 3);
  picture.ue(0, 0, 0).bits(0b100, 3);
  return Buffer.concat([
    Buffer.of(1, ...profile, 0xff, 0xe1),
    withLength(sequence.end(), 2),
    Buffer.of(1),
    withLength(picture.end(), 2),
  ]);
}

export function keyFrame(macroblocks: readonly Uint8Array[]): Buffer {
  const slice = new NalUnit(0x65).ue(0, 7, 0).bits(0, 8).ue(0).bits(0, 2).ue(0, 1);
  for (const samples of macroblocks) slice.ue(25).aligned(samples);
  return withLength(slice.end(), 4);
}

/** `number` counts the frames since the last key frame. */
export function deltaFrame(
  macroblocks: readonly Uint8Array[],
  changed: ReadonlySet<number>,
  number: number,
): Buffer {
  const slice = new NalUnit(0x41).ue(0, 5, 0).bits(number, 8).bits(0, 3).ue(0, 1);
  let skipped = 0;
  macroblocks.forEach((samples, index) => {
    if (changed.has(index)) slice.ue(skipped, 30).aligned(samples);
    skipped = changed.has(index) ? 0 : skipped + 1;
  });
  if (skipped > 0) slice.ue(skipped);
  return withLength(slice.end(), 4);
}
