import { SAMPLE_RATE } from './flac.ts';

const NOTE_SECONDS = 0.25;
const RING_SECONDS = 1.5;
/** The order in which a chord's three notes are played, in one bar. 3 is the first, an octave up. */
const PATTERN = [0, 1, 2, 3, 2, 1, 2, 1];

/** Three MIDI notes. */
export type Chord = readonly [number, number, number];

const rings = new Map<number, Float32Array>();

function ringOf(note: number): Float32Array {
  const step = (2 * Math.PI * 440 * 2 ** ((note - 69) / 12)) / SAMPLE_RATE;
  const length = RING_SECONDS * SAMPLE_RATE;
  const ring =
    rings.get(note) ??
    new Float32Array(length).map((_, i) => {
      const level = Math.min(1, i / 80) * (1 - i / length) ** 4;
      return level * (Math.sin(step * i) + 0.3 * Math.sin(2 * step * i));
    });
  rings.set(note, ring);
  return ring;
}

function pluck(samples: Float32Array, seconds: number, note: number, loudness: number): void {
  const ring = ringOf(note);
  const span = samples.subarray(Math.round(seconds * SAMPLE_RATE)).subarray(0, ring.length);
  for (let i = 0; i < span.length; i++) span[i] = (span[i] ?? 0) + loudness * (ring[i] ?? 0);
}

/** The chords as arpeggios over a bass, round and round. */
export function arpeggios(chords: readonly Chord[], seconds: number): Float32Array {
  const samples = new Float32Array(seconds * SAMPLE_RATE);
  for (let beat = 0; beat * NOTE_SECONDS <= seconds - 1; beat++) {
    const chord = chords[Math.floor(beat / PATTERN.length) % chords.length] ?? [60, 64, 67];
    const place = PATTERN[beat % PATTERN.length] ?? 0;
    pluck(samples, beat * NOTE_SECONDS, chord[place] ?? chord[0] + 12, 0.16);
    if (place === 0) pluck(samples, beat * NOTE_SECONDS, chord[0] - 12, 0.2);
  }
  return samples;
}
