import type { Bytes } from '../../protocol/bytes.ts';

export type Deliver = (client: number, reply: Uint8Array) => void;

/** Whatever does the private retrieval. A client's number is never used again. */
export interface Answerer {
  /** Takes a client's keys and query for one round, joined. Rejects where they are malformed. */
  enrol(client: number, round: number, upload: Bytes): Promise<void>;
  leave(client: number): void;
  /**
   * One subround: every row in, and a reply for each client that is enrolled for the round.
   * Earlier rounds are forgotten. Calls must not overlap.
   */
  answer(round: number, rows: Bytes, deliver: Deliver): Promise<void>;
  close(): Promise<void>;
}
