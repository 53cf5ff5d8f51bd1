/** Decides when speech is played, so that packets which come unevenly are heard evenly. */
import type { Speech } from './channel.ts';
import { FRAME_MS } from './packet.ts';

/** The wait before the first packet plays, and the most that lateness can make it. */
const MARGIN_MS = { least: 160, most: 640 };
/** The least time in which speech can be decoded and started. */
const LEAD_MS = 20;
/** Packets that must all come early before the delay is cut. */
const WINDOW = 20;

export class JitterBuffer {
  /** When the speaker's frame 0 plays, by our clock. */
  private origin: number | undefined;
  private margin = MARGIN_MS.least;
  private next = 0;
  private slacks: number[] = [];

  /**
   * The frames to play, and when. Each has its own time, so a lost packet leaves one gap of its own
   * length. A late one is played late, and the margin grows.
   */
  place(speech: Speech, nowMs: number): { frames: Uint8Array[]; atMs: number } {
    let first = Math.max(speech.first, this.next);
    let frames = speech.frames.slice(first - speech.first);
    if (frames.length === 0) return { frames, atMs: nowMs };
    this.next = first + frames.length;
    const anchor = (): number => nowMs + this.margin - first * FRAME_MS;
    this.origin ??= anchor();
    const slack = this.origin + first * FRAME_MS - nowMs;
    if (slack < LEAD_MS || slack > 10 * MARGIN_MS.most) {
      this.margin = Math.min(MARGIN_MS.most, this.margin + 2 * FRAME_MS);
      this.origin = anchor();
      this.slacks = [];
    } else if (this.slacks.push(slack) === WINDOW) {
      // The clocks drift, or the network has calmed down. Frames are dropped to catch up.
      this.margin = Math.max(MARGIN_MS.least, this.margin - FRAME_MS);
      const spare = Math.floor((Math.min(...this.slacks.splice(0)) - this.margin) / FRAME_MS);
      const dropped = Math.max(0, Math.min(spare, frames.length));
      [first, frames] = [first + dropped, frames.slice(dropped)];
      this.origin -= dropped * FRAME_MS;
    }
    return { frames, atMs: this.origin + first * FRAME_MS };
  }
}
