/** With `VIDEOS` set to a folder, each visitor's journey is saved there under its test's title. */
import { join } from 'node:path';
import type { BrowserContext, BrowserContextOptions } from '@playwright/test';

const FOLDER = process.env.VIDEOS;

export function videoOptions(): BrowserContextOptions['recordVideo'] {
  return FOLDER ? { dir: FOLDER, size: { width: 1280, height: 720 } } : undefined;
}

export async function closeAndKeepVideo(context: BrowserContext, title: string, visitor: number) {
  const videos = context.pages().flatMap((page) => page.video() ?? []);
  await context.close();
  const name = title.toLowerCase().replace(/\W+/g, '-') + (visitor > 0 ? `-${visitor + 1}` : '');
  if (FOLDER) await videos[0]?.saveAs(join(FOLDER, `${name}.webm`));
  for (const video of videos) await video.delete();
}
