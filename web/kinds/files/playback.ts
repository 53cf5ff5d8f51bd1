import type { ArrivingFile } from './arriving-file.ts';
import { feed, secondsAhead } from './feed.ts';

/** `waiting`: the file cannot play until all of it is here. */
export type Playback = 'playable' | 'waiting' | 'unplayable';

/**
 * Plays the file while it arrives, where its format allows. The browser's own player takes over
 * once the file is whole, if feeding has failed or the visitor seeks to what has not been fed.
 * Returns what stops it.
 */
export function play(
  element: HTMLMediaElement,
  file: ArrivingFile,
  tell: (playback: Playback) => void,
): () => void {
  const [feeding, playing] = [new AbortController(), new AbortController()];
  const { signal } = playing;
  let url: string | undefined;

  async function takeOver(): Promise<void> {
    const blob = await file.whole();
    if (signal.aborted || url !== undefined) return;
    feeding.abort();
    const { currentTime, paused, played } = element;
    element.autoplay = !paused || played.length === 0;
    element.src = url = URL.createObjectURL(blob);
    element.currentTime = currentTime;
    tell('playable');
  }

  function giveUpFeeding(): void {
    if (feeding.signal.aborted) return;
    feeding.abort();
    tell('waiting');
    void takeOver();
  }

  const failed = (): void => {
    if (url === undefined) giveUpFeeding();
    else tell('unplayable');
  };
  const sought = (): void => {
    if (url === undefined && secondsAhead(element) === 0) void takeOver();
  };
  element.addEventListener('error', failed, { signal });
  element.addEventListener('seeking', sought, { signal });
  feed(element, file, feeding.signal).catch(giveUpFeeding);

  return () => {
    playing.abort();
    feeding.abort();
    element.removeAttribute('src');
    element.load();
    if (url !== undefined) URL.revokeObjectURL(url);
  };
}
