/** One call's packets, in both directions. */
import type { Bytes } from '../../protocol/bytes.ts';
import type { Settings } from '../../protocol/calls/settings.ts';
import type { ChannelKeys } from './dialing.ts';
import { decodePacket, encodePacket, framesPerPacket, roomIn } from './packet.ts';
import { seal, unseal } from './sealing.ts';
import { TextReceiver, TextSender } from './text-stream.ts';

/** Frames that follow one another, from the `first` of the speaker's time. */
export interface Speech {
  first: number;
  frames: Uint8Array[];
}

export interface Heard {
  speech: Speech;
  messages: string[];
  goodbye: boolean;
}

/** A packet that may never be sent, since a newer one can take its place. */
export interface Draft {
  packet: Bytes;
  onSent?: () => void;
}

export class Channel {
  readonly outbox = new TextSender();
  private readonly inbox = new TextReceiver();
  private readonly keys: ChannelKeys;
  private unsent: Speech = { first: 0, frames: [] };
  private sealed = 0;
  private newest = 0;

  constructor(keys: ChannelKeys) {
    this.keys = keys;
  }

  speak(index: number, frame: Uint8Array, settings: Settings): void {
    const { first, frames } = this.unsent;
    if (index === first + frames.length) frames.push(frame);
    else this.unsent = { first: index, frames: [frame] };
    this.forgetSpeechBefore(index + 1 - 2 * framesPerPacket(settings));
  }

  draft(settings: Settings, goodbye = false): Draft {
    const firstFrame = this.unsent.first;
    const frames: Uint8Array[] = [];
    let room = roomIn(settings);
    for (const frame of this.unsent.frames.slice(0, framesPerPacket(settings))) {
      if (frame.length >= room) break;
      frames.push(frame);
      room -= 1 + frame.length;
    }
    const { textOffset, text } = this.outbox.peek(room);
    const header = { sequence: ++this.sealed, goodbye, acknowledged: this.inbox.received };
    const plain = encodePacket({ ...header, textOffset, text, firstFrame, frames }, settings);
    return {
      packet: seal(this.keys.send, plain),
      onSent: () => {
        this.outbox.sent(textOffset, text.length);
        this.forgetSpeechBefore(firstFrame + frames.length);
      },
    };
  }

  /** Undefined for cover, for another call's packet, and for one that is altered or replayed. */
  open(row: Uint8Array): Heard | undefined {
    const plain = unseal(this.keys.receive, row);
    const packet = plain && decodePacket(plain);
    if (!packet || packet.sequence <= this.newest) return undefined;
    this.newest = packet.sequence;
    this.outbox.acknowledge(packet.acknowledged);
    return {
      speech: { first: packet.firstFrame, frames: packet.frames },
      messages: this.inbox.take(packet.textOffset, packet.text),
      goodbye: packet.goodbye,
    };
  }

  wipe(): void {
    this.keys.send.fill(0);
    this.keys.receive.fill(0);
  }

  private forgetSpeechBefore(index: number): void {
    const { unsent } = this;
    unsent.first += unsent.frames.splice(0, Math.max(0, index - unsent.first)).length;
  }
}
