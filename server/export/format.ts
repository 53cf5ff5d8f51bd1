/** An export is JSON Lines: a header, then `{"key", "value"}` or `{"key", "target"}` per record. */
import * as z from 'zod/mini';

export const EXPORT_VERSION = 1;

/** `blindfetch` comes first, since an export is known by how it starts. */
export const EXPORT_START = /^\s*\{\s*"blindfetch"\s*:\s*"export"/;

export const headerSchema = z.object({
  blindfetch: z.literal('export'),
  version: z.int(),
  kind: z.string(),
  /** Shows an export that was cut at the end of a line. */
  records: z.optional(z.int()),
  keyOptions: z.optional(z.record(z.string(), z.string())),
  source: z.optional(
    z.partial(
      z.object({
        name: z.string(),
        date: z.string(),
        licence: z.string(),
        description: z.string(),
      }),
    ),
  ),
  examples: z.optional(z.array(z.string())),
});

export type ExportHeader = z.infer<typeof headerSchema>;
