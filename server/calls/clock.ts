export interface Beats {
  tick(): void;
  answer(): Promise<void>;
}

/** Starts to drive subrounds, and returns what stops it. */
export type Clock = (beats: Beats, subroundMs: number) => () => void;

/** After a stall, beats come this much closer until they have caught up. */
const HURRY = 0.75;
/** Half subrounds of delay, beyond which the lost time is given up. */
const MAX_DEBT = 8;

/** A tick, half a subround for the packets to come, and then the answers. It waits for nobody. */
export const steadyClock: Clock = (beats, subroundMs) => {
  const half = subroundMs / 2;
  let due = performance.now() + half;
  let open = false;
  const beat = (): void => {
    const now = performance.now();
    due = (now - due > MAX_DEBT * half ? now : due) + half;
    timer = setTimeout(beat, Math.max(due - now, HURRY * half));
    // After the poll for input, so that packets which have arrived are counted.
    pending = setImmediate(() => {
      open = !open;
      if (open) beats.tick();
      else void beats.answer();
    });
  };
  let timer = setTimeout(beat, half);
  let pending: NodeJS.Immediate | undefined;
  return () => {
    clearTimeout(timer);
    clearImmediate(pending);
  };
};
