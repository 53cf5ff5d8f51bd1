/** One call, from either end. */
import { type Bytes, equalBytes } from '../../protocol/bytes.ts';
import { Channel } from './channel.ts';
import type { FoundNote, Pairing } from './dialing.ts';
import { keyPair } from './identity.ts';

/** An `unproven` call is an invitation alone, which may be a replay. It does not ring. */
export type Phase = 'unproven' | 'calling' | 'ringing' | 'talking';

export class Call {
  readonly pairing: Pairing;
  /** Whether this end sends the invitations. The other sends the replies. */
  readonly inviting: boolean;
  /** The other end's key and mailbox, and the channel that they give. */
  peer: (FoundNote & { channel: Channel }) | undefined;
  /** Whether this end's user has dialed or accepted. Until then it writes only cover. */
  willing: boolean;
  /** Whether a packet has come under this call's keys. */
  heard = false;
  /** Whether this end has sent a note. */
  noted = false;
  /** Subrounds since the other end was last heard. */
  silence = 0;
  /** Messages that are not yet acknowledged, with the byte at which each ends. */
  readonly undelivered: { id: number; end: number }[] = [];
  private readonly keys = keyPair();

  constructor(pairing: Pairing, inviting: boolean) {
    this.pairing = pairing;
    this.inviting = inviting;
    this.willing = inviting;
  }

  get phase(): Phase {
    if (this.willing) return this.heard ? 'talking' : 'calling';
    return this.heard ? 'ringing' : 'unproven';
  }

  /** Whether the note comes from this call's other end. Its mailbox may have moved. */
  follow({ callKey, mailbox, recent }: FoundNote): boolean {
    if (!this.peer || !equalBytes(this.peer.callKey, callKey)) return false;
    this.peer.mailbox = mailbox;
    this.peer.recent = recent;
    return true;
  }

  /** Returns whether the note's key can be used. */
  connect(note: FoundNote): boolean {
    const keys = this.pairing.channelKeys(this.keys, note.callKey, this.inviting);
    if (!keys) return false;
    this.peer?.channel.wipe();
    this.peer = { ...note, channel: new Channel(keys) };
    return true;
  }

  note(round: number, mailbox: number): Bytes {
    const inReplyTo = this.inviting ? undefined : this.peer?.callKey;
    return this.pairing.write({ callKey: this.keys.publicKey, mailbox }, { round, inReplyTo });
  }

  repliesOn(board: Uint8Array, round: number): FoundNote[] {
    return this.pairing.find(board, { round, inReplyTo: this.keys.publicKey });
  }

  wipe(): void {
    this.keys.secretKey.fill(0);
    this.peer?.channel.wipe();
  }
}
