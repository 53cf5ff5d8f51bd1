import { createHash } from 'node:crypto';

/** Repeatable numbers and bytes. */
export class Seeded {
  private readonly seed: string;
  private draws = 0;

  constructor(seed: string) {
    this.seed = seed;
  }

  bytes(length: number): Uint8Array<ArrayBuffer> {
    const hash = createHash('shake128', { outputLength: length });
    return new Uint8Array(hash.update(`${this.seed}/${this.draws++}`).digest());
  }

  below(bound: number): number {
    return Buffer.from(this.bytes(6)).readUIntLE(0, 6) % bound;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  /** Text that deflates to no less than three quarters of its length. */
  text(length: number): string {
    return Buffer.from(this.bytes(length)).toString('base64url').slice(0, length);
  }
}

export type Records = [key: string, value: string][];

export function numbered(count: number, value = (i: number) => `value ${i}`): Records {
  return Array.from({ length: count }, (_, i) => [`key-${i}`, value(i)]);
}
