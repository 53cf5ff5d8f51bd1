/** What a server fixes for all of its callers, and the timetable that follows from it. */
import type { Parameters } from '../manifest.ts';

export const CALL_SCHEMES = ['fastpir', 'spiral-stream'] as const;

export const CALL_LIMITS = {
  mailboxes: [2, 65_536],
  packetBytes: [64, 2048],
  subroundMs: [100, 2000],
  /** The least is what the dialing phase takes, and one more. */
  subrounds: [8, 36_000],
  /** A round's keys and query together, and one answer. */
  messageBytes: 32 << 20,
} as const;

export interface Settings {
  scheme: (typeof CALL_SCHEMES)[number];
  parameters: Parameters;
  mailboxes: number;
  packetBytes: number;
  subroundMs: number;
  /** In each round. */
  subrounds: number;
}

/** The table that the mailboxes make. */
export function tableOf({ scheme, parameters, mailboxes, packetBytes }: Settings) {
  return { scheme, parameters, rows: mailboxes, rowBytes: packetBytes };
}

/**
 * The subrounds of a round in which each step of dialing falls. Dialing for the next round runs
 * beside the end of this one, so a call crosses the boundary without a pause.
 */
export interface Timetable {
  invite: number;
  showInvitations: number;
  reply: number;
  showReplies: number;
  query: number;
  /** Everyone's notes come down in this many pieces, one a subround. */
  pieces: number;
  /** A query goes up in this many pieces, one a subround, so that it holds up no packet. */
  slices: number;
}

export function timetableOf({ subrounds }: Pick<Settings, 'subrounds'>): Timetable {
  const [wait, pieces] = [Math.ceil(subrounds / 320), Math.ceil(subrounds / 64)];
  const querying = Math.max(3, Math.floor(subrounds / 10));
  const query = subrounds - querying;
  return {
    invite: query - 2 * (wait + pieces),
    showInvitations: query - wait - 2 * pieces,
    reply: query - wait - pieces,
    showReplies: query - pieces,
    query,
    pieces,
    slices: Math.ceil(querying / 3),
  };
}

/** Ticks count subrounds since the server started. */
export function placeOf(tick: number, { subrounds }: Settings): [round: number, subround: number] {
  return [Math.floor(tick / subrounds), tick % subrounds];
}

/** How many subrounds make at least this long. */
export function subroundsIn(ms: number, { subroundMs }: Settings): number {
  return Math.ceil(ms / subroundMs);
}
