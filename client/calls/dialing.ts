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
/** Of one contact's notes on a board. A server can copy a note, and only its recipient opens it. */
const MOST_NOTES = 4;
/** A note bears its writer's time in these units, modulo 2^16. */
const STAMP_MS = 300_000;

/** What both kinds of note say. */
export interface Note {
  /** Drawn for this call. */
  callKey: Uint8Array;
  mailbox: number;
}

export interface FoundNote extends Note {
  /** Whether it was written within minutes of now, by the two devices' clocks. */
  recent: boolean;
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

const stamp = (): number => Math.floor(Date.now() / STAMP_MS) & 0xffff;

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
    const plain = joinBytes([callKey, word((stamp() << 16) | mailbox)]);
    const box = seal(this.outward.seal, plain, boundTo(occasion));
    return joinBytes([markOf(this.outward, box), box]);
  }

  /** The part of a board that bears this contact's mark. It reads all, whatever it finds. */
  sift(board: Uint8Array): Bytes {
    const marked: Uint8Array[] = [];
    for (let at = 0; at + NOTE_BYTES <= board.length; at += NOTE_BYTES) {
      const note = board.subarray(at, at + NOTE_BYTES);
      const mark = markOf(this.inward, note.subarray(MARK_BYTES));
      if (equalBytes(mark, note.subarray(0, MARK_BYTES)) && marked.length < MOST_NOTES) {
        marked.push(note);
      }
    }
    return joinBytes(marked);
  }

  /** This contact's notes to us, among everyone's. */
  find(board: Uint8Array, occasion: Occasion): FoundNote[] {
    const marked = this.sift(board);
    const notes: FoundNote[] = [];
    for (let at = 0; at < marked.length; at += NOTE_BYTES) {
      const box = marked.subarray(at + MARK_BYTES, at + NOTE_BYTES);
      const plain = unseal(this.inward.seal, box, boundTo(occasion));
      if (!plain) continue;
      const view = viewOf(plain);
      const age = (stamp() - view.getUint16(KEY_BYTES + 2, true)) & 0xffff;
      notes.push({
        callKey: plain.subarray(0, KEY_BYTES),
        mailbox: view.getUint16(KEY_BYTES, true),
        recent: age <= 1 || age === 0xffff,
      });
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
