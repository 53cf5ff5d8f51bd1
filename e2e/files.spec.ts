import { readFile } from 'node:fs/promises';
import { tune } from '../scripts/demo/files.ts';
import { film } from '../scripts/demo/media/film.ts';
import { arpeggios, type Chord } from '../scripts/demo/media/tune.ts';
import { bareReply } from './support/proxy.ts';
import { expect, expectSameTraffic, flags, testWith } from './support/test.ts';

const CHORDS: Chord[] = [[60, 64, 67]];
const FILES = {
  'Circle.mp4': Buffer.from(await film((t) => [Math.cos(t), Math.sin(t)], arpeggios(CHORDS, 9))),
  'Melody.flac': tune(CHORDS, 3),
  'Static.mp3': Buffer.alloc(5000, 'not a sound'),
  'letters/Postcard.txt': Buffer.from('Wish you were here.'),
};

const test = testWith([
  {
    name: 'files',
    file: 'media',
    content: FILES,
    scheme: 'auto',
    flags: flags({ kind: 'files', 'size-classes': '1KB' }),
  },
]);

test('a film plays while it arrives, and all files of a class look alike', async ({
  visitor,
  wire,
  server,
}) => {
  const { page, result } = visitor;
  const { classes } = await (await fetch(`${server.url}/api/v1/datasets/files/files`)).json();
  const { chunks } = classes[1];
  const choose = (name: string) => page.getByRole('button', { name }).click();
  const isPlaying = (name: string) =>
    expect
      .poll(() => result.getByLabel(name).evaluate((media: HTMLMediaElement) => media.currentTime))
      .toBeGreaterThan(0);
  const received = () => expect(result).toContainText('it could be any of 3 files');

  await visitor.open('files');
  await expect(page.getByRole('region', { name: /^Size class/ })).toHaveCount(2);

  // The stream breaks before its last chunk, and the request that resumes it is kept waiting.
  const resume = wire.hold(`from=${chunks - 1}`);
  wire.tamper = (path, reply) =>
    path.endsWith('from=0') ? bareReply(200, reply.body.subarray(0, -1)) : reply;
  await choose('Play Circle.mp4');
  await isPlaying('Circle.mp4');
  await expect(result).toContainText('Receiving…');
  await visitor.inspect('files');
  wire.tamper = (_path, reply) => reply;
  resume();
  await received();
  const saving = page.waitForEvent('download');
  await result.getByRole('link', { name: 'Save the file' }).click();
  expect((await saving).suggestedFilename()).toBe('Circle.mp4');
  expect((await readFile(await (await saving).path())).equals(FILES['Circle.mp4'])).toBe(true);
  // The browser's decoder takes the whole film, to its last frame.
  const video = result.getByLabel('Circle.mp4');
  await video.evaluate((media: HTMLVideoElement) => {
    media.currentTime = 8.8;
    return media.play();
  });
  await expect(video).toHaveJSProperty('ended', true);
  await expect(video).toHaveJSProperty('videoWidth', 480);

  const playing = (name: string, check: () => Promise<unknown>) => async () => {
    await choose(`Play ${name}`);
    await check();
    await received();
  };
  const requests = await expectSameTraffic(visitor, wire, [
    ['Melody.flac', playing('Melody.flac', () => isPlaying('Melody.flac'))],
    ['Circle.mp4', playing('Circle.mp4', () => isPlaying('Circle.mp4'))],
    ['Static.mp3', playing('Static.mp3', () => expect(result).toContainText('cannot play'))],
    [
      'Circle.mp4',
      async () => {
        wire.tamper = (_path, reply) => ({ ...reply, body: reply.body.fill(0x55, 0, 4096) });
        await choose('Play Circle.mp4');
        await visitor.sees('The reply is corrupt');
        wire.tamper = (_path, reply) => reply;
      },
    ],
  ]);
  expect(requests).toEqual(['POST /api/v1/datasets/files/files/stream?from=0']);

  await choose('Fetch letters/Postcard.txt');
  await expect(result).toContainText('alone in its size class');
});
