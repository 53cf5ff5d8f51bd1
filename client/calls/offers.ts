/** The invitations of the present round, from contacts who are not in our call. */
import { hex } from '@scure/base';
import { Call } from './call.ts';
import type { Note, Pairing } from './dialing.ts';

export class Offers {
  private calls: Call[] = [];
  /** The keys of calls that are over. Their invitations may still be about. */
  private readonly spent = new Set<string>();

  get waiting(): readonly Call[] {
    return this.calls;
  }

  /** Keeps the offers that are made again, adds the new, and drops the rest. */
  renew(invitations: [Pairing, Note][]): void {
    const before = this.calls;
    this.calls = [];
    for (const [pairing, note] of invitations) {
      if (this.spent.has(hex.encode(note.callKey)) || this.from(pairing)) continue;
      const known = before.find((call) => call.pairing === pairing && call.follow(note));
      const call = known ?? new Call(pairing, false);
      if (known ?? call.connect(note)) this.calls.push(call);
    }
    for (const call of before) if (!this.calls.includes(call)) call.wipe();
  }

  from(pairing: Pairing): Call | undefined {
    return this.calls.find((call) => call.pairing === pairing);
  }

  /** The one that has waited longest for a reply. */
  next(): Call | undefined {
    return this.calls.toSorted((a, b) => (a.notedIn ?? -1) - (b.notedIn ?? -1))[0];
  }

  remove(call: Call): void {
    this.calls = this.calls.filter((other) => other !== call);
  }

  spend({ peer }: Call): void {
    if (peer) this.spent.add(hex.encode(peer.callKey));
  }
}
