/** Decodes speech, and plays each packet at the time that the jitter buffer gives it. */
import type { Speech } from '../../client/calls/channel.ts';
import { JitterBuffer } from '../../client/calls/jitter.ts';
import { FRAME_MS } from '../../client/calls/packet.ts';

export const SAMPLE_RATE = 48_000;
export const OPUS = { codec: 'opus', sampleRate: SAMPLE_RATE, numberOfChannels: 1 };

/** For one call. */
export class Speaker {
  private readonly context: AudioContext;
  private readonly output: GainNode;
  private readonly jitter = new JitterBuffer();
  private decoder: AudioDecoder | undefined;
  /** When each frame that is in the decoder should start, in seconds. */
  private starts: number[] = [];
  private decoded = 0;

  constructor(context: AudioContext) {
    this.context = context;
    this.output = new GainNode(context);
    this.output.connect(context.destination);
  }

  play(speech: Speech): void {
    // On a whole millisecond, and so on a whole sample: frames then join without a click.
    const { frames, atMs } = this.jitter.place(speech, Math.ceil(this.context.currentTime * 1000));
    // A frame that it cannot read closes a decoder.
    const decoder = this.decoder?.state === 'configured' ? this.decoder : this.openDecoder();
    for (const [i, data] of frames.entries()) {
      if (data.length === 0) continue;
      this.starts.push((atMs + i * FRAME_MS) / 1000);
      const timestamp = this.decoded++ * FRAME_MS * 1000;
      decoder.decode(new EncodedAudioChunk({ type: 'key', timestamp, data }));
    }
  }

  close(): void {
    if (this.decoder?.state === 'configured') this.decoder.close();
    this.output.disconnect();
  }

  private openDecoder(): AudioDecoder {
    this.starts = [];
    this.decoder = new AudioDecoder({
      output: (audio) => {
        this.schedule(audio);
      },
      error: () => undefined,
    });
    this.decoder.configure(OPUS);
    return this.decoder;
  }

  private schedule(audio: AudioData): void {
    const { context } = this;
    const buffer = context.createBuffer(1, audio.numberOfFrames, audio.sampleRate);
    audio.copyTo(buffer.getChannelData(0), { planeIndex: 0, format: 'f32-planar' });
    audio.close();
    const start = this.starts.shift();
    // Frames whose time has passed would all sound at once.
    if (start === undefined || start + FRAME_MS / 1000 < context.currentTime) return;
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(this.output);
    source.start(start);
  }
}
