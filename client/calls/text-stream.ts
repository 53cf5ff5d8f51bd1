/** Messages over packets that may be lost: a stream of bytes, sent again until acknowledged. */
import { fromUtf8, joinBytes, toUtf8, viewOf } from '../../protocol/bytes.ts';
import { BlindfetchError } from '../../protocol/errors.ts';

export const MAX_TEXT_BYTES = 4000;
const LENGTH_BYTES = 2;
/** Packets without any acknowledgement, after which a loss is assumed. */
const PATIENCE = 5;

export class TextSender {
  /** Bytes that the other side has. */
  acknowledged = 0;
  private waiting: Uint8Array = new Uint8Array();
  private cursor = 0;
  private unanswered = 0;

  /** Returns what `acknowledged` reaches once the message has arrived. */
  add(text: string): number {
    const bytes = toUtf8(text);
    if (bytes.length > MAX_TEXT_BYTES) {
      throw new BlindfetchError(
        'INVALID_VALUE',
        `This message has ${bytes.length} bytes, and the most is ${MAX_TEXT_BYTES}. Split it.`,
      );
    }
    const length = new Uint8Array(LENGTH_BYTES);
    viewOf(length).setUint16(0, bytes.length, true);
    this.waiting = joinBytes([this.waiting, length, bytes]);
    return this.end;
  }

  /** What the next packet should carry. Nothing changes until `sent`. */
  peek(room: number): { textOffset: number; text: Uint8Array } {
    const onward = this.cursor < this.end && this.unanswered < PATIENCE;
    const textOffset = onward ? Math.max(this.cursor, this.acknowledged) : this.acknowledged;
    const from = textOffset - this.acknowledged;
    return { textOffset, text: this.waiting.subarray(from, from + room) };
  }

  sent(offset: number, length: number): void {
    this.unanswered = offset <= this.acknowledged ? 1 : this.unanswered + 1;
    this.cursor = offset + length;
  }

  acknowledge(bytes: number): void {
    if (bytes <= this.acknowledged || bytes > this.end) return;
    this.waiting = this.waiting.subarray(bytes - this.acknowledged);
    this.acknowledged = bytes;
    this.unanswered = 0;
  }

  private get end(): number {
    return this.acknowledged + this.waiting.length;
  }
}

export class TextReceiver {
  received = 0;
  private partial: Uint8Array = new Uint8Array();

  /** Returns the messages that these bytes complete. Bytes beyond a gap will come again. */
  take(offset: number, bytes: Uint8Array): string[] {
    if (offset > this.received) return [];
    const fresh = bytes.subarray(this.received - offset);
    this.received += fresh.length;
    this.partial = joinBytes([this.partial, fresh]);
    const messages: string[] = [];
    while (this.partial.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + viewOf(this.partial).getUint16(0, true);
      if (this.partial.length < end) break;
      messages.push(fromUtf8(this.partial.subarray(LENGTH_BYTES, end)));
      this.partial = this.partial.subarray(end);
    }
    return messages;
  }
}
