/**
 * The microphone, the Opus encoder and the bell. The encoder runs for as long as the page is
 * online, on silence where there is no call, so its work does not show when a call starts.
 */
import type { Speech } from '../../client/calls/channel.ts';
import { FRAME_MS } from '../../client/calls/packet.ts';
import { OPUS, SAMPLE_RATE, Speaker } from './speaker.ts';

const FRAME_SAMPLES = (SAMPLE_RATE * FRAME_MS) / 1000;

export type Microphone = 'closed' | 'asking' | 'open' | 'refused' | 'missing';

export type OnFrame = (index: number, frame: Uint8Array) => void;

function encoding(frameBytes: number): AudioEncoderConfig {
  const opus = { frameDuration: FRAME_MS * 1000, application: 'voip', signal: 'voice' };
  return { ...OPUS, bitrate: (frameBytes * 8000) / FRAME_MS, bitrateMode: 'constant', opus };
}

export class Sound {
  private readonly context: AudioContext;
  private capture: AudioWorkletNode | undefined;
  private encoder: AudioEncoder | undefined;
  private microphone: MediaStreamAudioSourceNode | undefined;
  private speaker: Speaker | undefined;
  /** Counts the times that the microphone was closed, which ends any request for it. */
  private closings = 0;
  private frames = 0;
  private lastRing = -Infinity;

  /** Must be made during a click, or the browser keeps it silent. */
  constructor() {
    this.context = new AudioContext({ sampleRate: SAMPLE_RATE });
  }

  /** A browser stops all sound, the microphone's too, where it has no speakers or is interrupted. */
  get stopped(): boolean {
    return this.context.state !== 'running';
  }

  /** Resolves with whether this browser can encode and decode speech. */
  async start(frameBytes: number, onFrame: OnFrame): Promise<boolean> {
    try {
      const config = encoding(frameBytes);
      const support = [
        AudioEncoder.isConfigSupported(config),
        AudioDecoder.isConfigSupported(OPUS),
      ];
      if (!(await Promise.all(support)).every(({ supported }) => supported)) return false;
      this.capture ??= await this.openCapture();
      this.openEncoder(config, onFrame);
      return true;
    } catch {
      // WebCodecs and worklets are both absent from old browsers, and from pages without HTTPS.
      return false;
    }
  }

  async openMicrophone(): Promise<Microphone> {
    const { closings, context, capture } = this;
    let mediaStream: MediaStream | undefined;
    void context.resume();
    try {
      const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true };
      mediaStream = await navigator.mediaDevices.getUserMedia({ audio });
      if (closings === this.closings && capture) {
        this.microphone = new MediaStreamAudioSourceNode(context, { mediaStream });
        this.microphone.connect(capture);
        return 'open';
      }
    } catch (error) {
      for (const track of mediaStream?.getTracks() ?? []) track.stop();
      const absent = error instanceof DOMException && /NotFound|NotReadable/.test(error.name);
      return absent ? 'missing' : 'refused';
    }
    for (const track of mediaStream.getTracks()) track.stop();
    return 'closed';
  }

  mute(muted: boolean): void {
    for (const track of this.microphone?.mediaStream.getTracks() ?? []) track.enabled = !muted;
  }

  play(speech: Speech): void {
    if (this.encoder) (this.speaker ??= new Speaker(this.context)).play(speech);
  }

  /** Two soft notes, unless they have just sounded. */
  ring(): void {
    const { context } = this;
    const now = context.currentTime;
    if (now < this.lastRing + 2.5) return;
    this.lastRing = now;
    for (const [i, frequency] of [659, 523].entries()) {
      const start = now + 0.3 * i;
      const [tone, volume] = [new OscillatorNode(context, { frequency }), new GainNode(context)];
      volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.6);
      tone.connect(volume).connect(context.destination);
      tone.start(start);
      tone.stop(start + 0.6);
    }
  }

  endCall(): void {
    this.closings++;
    for (const track of this.microphone?.mediaStream.getTracks() ?? []) track.stop();
    this.microphone?.disconnect();
    this.speaker?.close();
    this.microphone = this.speaker = undefined;
  }

  close(): void {
    this.endCall();
    if (this.encoder?.state === 'configured') this.encoder.close();
    void this.context.close();
  }

  private async openCapture(): Promise<AudioWorkletNode> {
    const { context } = this;
    await context.audioWorklet.addModule(new URL('./capture-worklet.js', import.meta.url));
    const capture = new AudioWorkletNode(context, 'capture', {
      channelCount: 1,
      channelCountMode: 'explicit',
      outputChannelCount: [1],
      processorOptions: { samples: FRAME_SAMPLES },
    });
    // Its output is silent. Only a node that leads to the speakers is sure to run.
    capture.connect(context.destination);
    let captured = 0;
    capture.port.onmessage = ({ data }: MessageEvent<Float32Array<ArrayBuffer>>) => {
      if (this.encoder?.state !== 'configured') return;
      const shape = { ...OPUS, format: 'f32-planar', numberOfFrames: FRAME_SAMPLES } as const;
      const audio = new AudioData({ ...shape, timestamp: captured++ * FRAME_MS * 1000, data });
      this.encoder.encode(audio);
      audio.close();
    };
    return capture;
  }

  private openEncoder(config: AudioEncoderConfig, onFrame: OnFrame): void {
    if (this.encoder?.state === 'configured') this.encoder.close();
    this.encoder = new AudioEncoder({
      output: (chunk) => {
        // A frame's length must fit in a byte. An empty one is played as a gap.
        const frame = new Uint8Array(chunk.byteLength < 256 ? chunk.byteLength : 0);
        if (frame.length > 0) chunk.copyTo(frame);
        onFrame(this.frames++, frame);
      },
      error: () => undefined,
    });
    this.encoder.configure(config);
  }
}
