/** A value of any size, as numbered frames that fit NATS's payload limit. */
import type { Nats } from './connection.ts';
import { packBriefly, unpack } from './encoding.ts';
import { Unreachable } from './fault.ts';

/** A frame is one of these, a 32-bit number, and data. */
export const Frame = { more: 0, last: 1, pulse: 2, cancel: 3 };
const HEADER_BYTES = 5;

export interface Route {
  subject: string;
  /** Where a reply goes. It also tells one value's frames from another's. */
  reply?: string;
}

export function sendFrame(
  { connection }: Nats,
  route: Route,
  kind: number,
  number = 0,
  data?: Uint8Array,
): void {
  if (connection.isClosed()) return;
  const frame = Buffer.allocUnsafe(HEADER_BYTES + (data?.length ?? 0));
  frame.writeUInt32LE(number, frame.writeUInt8(kind));
  if (data) frame.set(data, HEADER_BYTES);
  connection.publish(route.subject, frame, { reply: route.reply });
}

export function sendValue(nats: Nats, route: Route, value: unknown): void {
  const [bytes, { chunkBytes }] = [packBriefly(value), nats];
  for (let at = 0, number = 0; at < bytes.length; at += chunkBytes) {
    const kind = at + chunkBytes < bytes.length ? Frame.more : Frame.last;
    sendFrame(nats, route, kind, number++, bytes.subarray(at, at + chunkBytes));
  }
}

export class Assembly {
  /** Pulses since anything arrived. Unlike a time, this does not grow while we are stalled. */
  silence = 0;
  private readonly pieces: Uint8Array[] = [];

  /** Returns the whole value with its last frame. Throws where NATS has dropped one. */
  take(frame: Uint8Array): { value: unknown; bytes: number } | undefined {
    this.silence = 0;
    if (frame[0] === Frame.pulse) return undefined;
    if (Buffer.from(frame.subarray(1, HEADER_BYTES)).readUInt32LE() !== this.pieces.length) {
      throw new Unreachable('A part of a message was lost on the way.');
    }
    const data = frame.subarray(HEADER_BYTES);
    this.pieces.push(data);
    if (frame[0] !== Frame.last) return undefined;
    const pieces = this.pieces.splice(0);
    const whole = pieces.length === 1 ? data : Buffer.concat(pieces);
    return { value: unpack(whole), bytes: whole.length };
  }
}
