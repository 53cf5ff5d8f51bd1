/** One dataset's steps, in order. Every member reads the same journal, and so has the same ones. */
import type { Base, Step, TableRef } from './entries.ts';
import { ClusterFault } from './fault.ts';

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

  requireBetween(from: number, to: number): Step[] {
    const steps = this.between(from, to);
    if (!steps) throw new ClusterFault('The journal no longer reaches that epoch.');
    return steps;
  }

  /** The base or the removal that a version builds on. */
  startOf(version: number): Step | undefined {
    return this.steps.findLast((step) => step.version <= version && step.type !== 'write');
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

  /** Drops the steps before this version, and returns them. */
  forget(version: number): Step[] {
    const dropped = this.steps.filter((step) => step.version < version);
    this.steps = this.steps.slice(dropped.length);
    return dropped;
  }
}
