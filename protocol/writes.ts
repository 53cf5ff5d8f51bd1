/** What a writer sends, and what it gets back. docs/writes.md describes both. */
import * as z from 'zod/mini';

/** A value is in the form that lookups return. Text is read as the body of a PUT is. */
export type Change = { key: string; value: unknown } | { key: string; delete: true };

export const receiptSchema = z.object({
  /** The first epoch that holds the write. */
  epoch: z.int(),
  /** The dataset's size in that epoch. */
  records: z.int(),
  /** For each change, whether its key was there before it. */
  existed: z.array(z.boolean()),
});

export type Receipt = z.infer<typeof receiptSchema>;

/** Whether an HTTP header can carry `token` unchanged. */
export function isToken(token: string): boolean {
  return /^[!-~](?:[ -~]*[!-~])?$/.test(token);
}
