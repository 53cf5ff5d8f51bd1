/** The JSON with which each side opens a caller's WebSocket. */
import * as z from 'zod/mini';
import { hex128, parametersSchema, text, whole } from '../manifest.ts';
import { malformed } from './messages.ts';
import { CALL_LIMITS, CALL_SCHEMES } from './settings.ts';

export const CALLS_VERSION = 1;
export const HELLO_BYTES = 4096;

export const settingsSchema = z.object({
  scheme: z.enum(CALL_SCHEMES),
  parameters: parametersSchema,
  mailboxes: whole(...CALL_LIMITS.mailboxes),
  packetBytes: whole(...CALL_LIMITS.packetBytes),
  subroundMs: whole(...CALL_LIMITS.subroundMs),
  subrounds: whole(...CALL_LIMITS.subrounds),
});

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

export function decodeText<T>(schema: z.ZodMiniType<T>, json: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    throw malformed('it is not the JSON that opens a connection');
  }
}
