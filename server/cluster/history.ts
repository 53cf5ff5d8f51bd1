/** One dataset's steps, in order. Every member reads the same journal, and so has the same ones. */
import type { Base, Removal, Step, TableRef } from './entries.ts';

export class History {
  private steps: Step[] = [];

  get head(): Step | undefined {
    return this.steps.at(-1);
  }

  get version(): number {
    return this.head?.version ?? 0;
  }

  get exists(): boolean {
    return this.head !== undefined && this.head.type !== 'removal';
  }

  /** See `Base`. Empty where there has been none. */
  get horizon(): string {
    return this.startOf(this.version)?.horizon ?? '';
  }

  horizonAfter(time: string): string {
    return time > this.horizon ? time : this.horizon;
  }

  /**
   * Of two entries that follow the same version, the first in the stream counts. The stream is only
   * ever cut just before a base or a removal that counted, so one that follows a version that we
   * never saw counts too.
   */
  take(step: Step): boolean {
    const skips = step.previous > this.version && step.type !== 'write';
    if (step.previous !== this.version && !skips) return false;
    this.steps.push(step);
    return true;
  }

  /** The last step that leaves a store in this state. */
  find(state: string): Step | undefined {
    return this.steps.findLast((step) => step.type !== 'removal' && step.state === state);
  }

  after(version: number): Step[] {
    return this.steps.slice(this.steps.findLastIndex((step) => step.version <= version) + 1);
  }

  /** What leads from one version to a later one. Undefined where some of it is forgotten. */
  between(from: number, to: number): Step[] | undefined {
    const steps = this.after(from).filter(({ version }) => version <= to);
    const isChain = steps.every(({ previous }, i) => previous === (steps[i - 1]?.version ?? from));
    return isChain && (steps.at(-1)?.version ?? from) === to ? steps : undefined;
  }

  /** The base or the removal that a version builds on. */
  startOf(version: number): Step<Base | Removal> | undefined {
    return this.steps.findLast(
      (step): step is Step<Base | Removal> => step.version <= version && step.type !== 'write',
    );
  }

  baseOf(version = this.version): Step<Base> | undefined {
    const start = this.startOf(version);
    return start?.type === 'base' ? start : undefined;
  }

  /** The tables of this version and of later ones, each with the last base that has it. */
  tablesFrom(version: number): { role: string; table: TableRef; base: Step<Base> }[] {
    const bases = this.after((this.startOf(version)?.version ?? 1) - 1).filter(
      (step) => step.type === 'base',
    );
    const all = bases.flatMap((base) =>
      Object.entries(base.tables).map(([role, table]) => ({ role, table, base })),
    );
    return [...new Map(all.map((found) => [found.table.id, found])).values()];
  }

  before(version: number): Step[] {
    return this.steps.filter((step) => step.version < version);
  }

  forgetBefore(version: number): void {
    this.steps = this.after(version - 1);
  }
}
