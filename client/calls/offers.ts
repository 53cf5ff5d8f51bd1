/** The invitations of the present round, from contacts who are not in our call. */
import { hex } from '@scure/base';
import { Call } from './call.ts';
import type { FoundNote, Pairing } from './dialing.ts';

export class Offers {
  private calls: Call[] = [];
  /** The keys of calls that are over. Their invitations may still be about. */
  private readonly spent = new Set<string>();
  /** The number of each contact's last reply. A new call key does not move them up the queue. */
  private readonly turns = new WeakMap<Pairing, number>();
  private replies = 0;

  get waiting(): readonly Call[] {
    return this.calls;
  }

  /** Keeps the offers that are made again, adds the new, and drops the rest. */
  renew(invitations: [Pairing, FoundNote][]): void {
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

  /** The one that has waited longest for a reply, of these and `another`. */
  next(another?: Call): Call | undefined {
    const turnOf = ({ pairing }: Call): number => this.turns.get(pairing) ?? 0;
    const calls = another ? [another, ...this.calls] : this.calls;
    return calls.toSorted((a, b) => turnOf(a) - turnOf(b))[0];
  }

  repliedTo({ pairing }: Call): void {
    this.turns.set(pairing, ++this.replies);
  }

  putBack(call: Call): void {
    this.calls.push(call);
  }

  remove(call: Call): void {
    this.calls = this.calls.filter((other) => other !== call);
  }

  spend({ peer }: Call): void {
    if (peer) this.spent.add(hex.encode(peer.callKey));
  }
}
