/**
 * Invitations and replies, which every client is shown. Each is sealed under a key that only two
 * contacts share, so it names neither of them, and random bytes are perfect cover.
 */
import { chacha20 } from '@noble/ciphers/chacha.js';
import { type Bytes, equalBytes, joinBytes, viewOf } from '../../protocol/bytes.ts';
import { NOTE_BYTES } from '../../protocol/calls/messages.ts';
import { agree, cardOf, KEY_BYTES, type KeyPair } from './identity.ts';
import { deriveKey, NONCE_BYTES, seal, unseal } from './sealing.ts';

/** Lets a reader pass over others' notes for one block of ChaCha20 each. */
const MARK_BYTES = 8;
const BLANK = new Uint8Array(MARK_BYTES);

/** What both kinds of note say. */
export interface Note {
  /** Drawn for this call. */
  callKey: Uint8Array;
  mailbox: number;
}

/** Where a note belongs. A reply also names the invitation's key. */
export interface Occasion {
  round: number;
  inReplyTo?: Uint8Array;
}

export interface ChannelKeys {
  send: Bytes;
  receive: Bytes;
}

interface NoteKeys {
  mark: Bytes;
  seal: Bytes;
}

function word(value: number): Bytes {
  const bytes = new Uint8Array(4);
  viewOf(bytes).setUint32(0, value, true);
  return bytes;
}

const boundTo = ({ round, inReplyTo }: Occasion): Bytes =>
  joinBytes(inReplyTo ? [word(round), inReplyTo] : [word(round)]);

const markOf = ({ mark }: NoteKeys, box: Uint8Array): Uint8Array =>
  chacha20(mark, box.subarray(0, NONCE_BYTES), BLANK);

/** What one identity shares with one contact. */
export class Pairing {
  readonly card: string;
  /** Where both ring at once, exactly one of them gives way. */
  readonly givesWay: boolean;
  private readonly me: KeyPair;
  private readonly theirs: Uint8Array;
  private readonly outward: NoteKeys;
  private readonly inward: NoteKeys;

  constructor(me: KeyPair, theirs: Uint8Array) {
    const secret = agree(me, theirs);
    const keys = (from: Uint8Array, to: Uint8Array): NoteKeys => ({
      mark: deriveKey(secret, 'mark', from, to),
      seal: deriveKey(secret, 'note', from, to),
    });
    this.me = me;
    this.theirs = theirs;
    this.card = cardOf(theirs);
    this.givesWay = cardOf(me.publicKey) > this.card;
    this.outward = keys(me.publicKey, theirs);
    this.inward = keys(theirs, me.publicKey);
    secret.fill(0);
  }

  /** No two are alike, even for one occasion: a repeat would stand out from cover. */
  write({ callKey, mailbox }: Note, occasion: Occasion): Bytes {
    const box = seal(this.outward.seal, joinBytes([callKey, word(mailbox)]), boundTo(occasion));
    return joinBytes([markOf(this.outward, box), box]);
  }

  /** This contact's notes to us, among everyone's. */
  find(board: Uint8Array, occasion: Occasion): Note[] {
    const notes: Note[] = [];
    for (let at = 0; at + NOTE_BYTES <= board.length; at += NOTE_BYTES) {
      const box = board.subarray(at + MARK_BYTES, at + NOTE_BYTES);
      if (!equalBytes(markOf(this.inward, box), board.subarray(at, at + MARK_BYTES))) continue;
      const plain = unseal(this.inward.seal, box, boundTo(occasion));
      if (!plain) continue;
      const mailbox = viewOf(plain).getUint32(KEY_BYTES, true);
      notes.push({ callKey: plain.subarray(0, KEY_BYTES), mailbox });
    }
    return notes;
  }

  /**
   * Three agreements, as in X3DH: each identity with the other's call key, which proves who is
   * there, and the two call keys, which no later theft of an identity recovers. Undefined where
   * the contact's call key is of low order.
   */
  channelKeys(mine: KeyPair, callKey: Uint8Array, calling: boolean): ChannelKeys | undefined {
    const { me, theirs } = this;
    let secret: Bytes;
    try {
      const proofs = [agree(me, callKey), agree(mine, theirs)];
      secret = joinBytes([agree(mine, callKey), ...(calling ? proofs : proofs.reverse())]);
    } catch {
      return undefined;
    }
    const ours = joinBytes([me.publicKey, mine.publicKey]);
    const others = joinBytes([theirs, callKey]);
    const keys = {
      send: deriveKey(secret, 'packets', ours, others),
      receive: deriveKey(secret, 'packets', others, ours),
    };
    secret.fill(0);
    return keys;
  }
}
