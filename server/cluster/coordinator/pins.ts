/** The versions of one dataset that a coordinator still asks for. Workers keep their tables. */
export class Pins {
  private readonly held = new Set<{ version: number }>();

  /** Infinity where there is none. */
  get oldest(): number {
    return Math.min(...Array.from(this.held, ({ version }) => version));
  }

  /** Returns what lets it go. */
  add(version: number): () => void {
    const pin = { version };
    this.held.add(pin);
    return () => void this.held.delete(pin);
  }

  async during<T>(version: number, work: () => Promise<T>): Promise<T> {
    const unpin = this.add(version);
    try {
      return await work();
    } finally {
      unpin();
    }
  }
}
