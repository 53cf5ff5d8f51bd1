/** What travels over a caller's WebSocket. docs/calls.md has the tables. */
import * as z from 'zod/mini';
import { type Bytes, viewOf } from '../bytes.ts';
import { BlindfetchError } from '../errors.ts';
import { hex128, text, whole } from '../manifest.ts';
import { CALL_LIMITS, settingsSchema } from './settings.ts';

export const CALLS_VERSION = 1;

/** An invitation, and the reply to one. */
export const NOTE_BYTES = 72;
export const HEADER_BYTES = 5;
export const HELLO_BYTES = 4096;

/** The close code of a client that gives its mailbox back. */
export const LEAVING = 1000;

const claimSchema = z.object({ mailbox: whole(0, CALL_LIMITS.mailboxes[1] - 1), token: hex128 });

/** The first message. A browser cannot set a WebSocket's headers, and URLs end up in logs. */
export const helloSchema = z.object({
  version: z.int(),
  readToken: z.optional(text),
  resume: z.optional(claimSchema),
});

export const greetingSchema = z.union([
  z.object({ claim: claimSchema, settings: settingsSchema, nextTick: whole(0, 2 ** 32 - 1) }),
  z.object({ code: text, detail: text }),
]);

/** A mailbox, and the right to write to it. */
export type Claim = z.infer<typeof claimSchema>;
export type Hello = z.infer<typeof helloSchema>;
export type Greeting = z.infer<typeof greetingSchema>;

const TYPES = [
  ...(['packet', 'invitation', 'reply', 'query'] as const),
  ...(['tick', 'answer', 'invitations', 'replies'] as const),
];

export type FrameType = (typeof TYPES)[number];

export interface Frame {
  type: FrameType;
  /** The round that a query is for. For all else, the tick. */
  at: number;
  body: Uint8Array;
}

export function encodeFrame(type: FrameType, at: number, body: ArrayLike<number> = []): Bytes {
  const frame = new Uint8Array(HEADER_BYTES + body.length);
  frame[0] = TYPES.indexOf(type) + 1;
  viewOf(frame).setUint32(1, at, true);
  frame.set(body, HEADER_BYTES);
  return frame;
}

export function malformed(cause: string): BlindfetchError {
  return new BlindfetchError('MESSAGE_MALFORMED', `The message cannot be used: ${cause}.`);
}

export function decodeFrame(frame: Uint8Array): Frame {
  const type = TYPES[(frame[0] ?? 0) - 1];
  if (!type || frame.length < HEADER_BYTES) throw malformed('it is short, or of no known type');
  return { type, at: viewOf(frame).getUint32(1, true), body: frame.subarray(HEADER_BYTES) };
}

export function decodeText<T>(schema: z.ZodMiniType<T>, json: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    throw malformed('it is not the JSON that opens a connection');
  }
}

/** The size of each piece of an upload but the last, which may be shorter. */
export function sliceBytes(uploadBytes: number, slices: number): number {
  return Math.ceil(uploadBytes / slices);
}
