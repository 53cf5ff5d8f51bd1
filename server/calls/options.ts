/** The flags of `serve --calls`. The command line reads this file, so it loads nothing heavy. */
export interface CallOptions {
  scheme: string;
  roundSeconds: number;
  subroundMs: number;
  packetBytes: number;
  mailboxes: number;
  /** Mailboxes that one address may hold. */
  perAddress: number;
}

/** The times are those of the paper. The packet holds Opus at 8.4 kbit/s. */
export const CALL_DEFAULTS: CallOptions = {
  scheme: 'fastpir',
  roundSeconds: 300,
  subroundMs: 480,
  packetBytes: 640,
  mailboxes: 256,
  perAddress: 16,
};
