/** Synthesised speech, and how closely a recording matches it. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export const RATE = 16_000;
const WINDOW = 512;
const HOP = 160;
/** Bands of equal width in pitch, over what a telephone carries. */
const EDGES = Array.from({ length: 15 }, (_, i) => Math.round(8 * 13.5 ** (i / 14)));
/** One second of spectra. */
const PIECE = RATE / HOP;

/** Writes the words to a WAV file, and returns its samples. */
export function synthesise(words: string, file: string): Float32Array {
  execFileSync('flite', ['-voice', 'kal16', '-t', words, '-o', file]);
  const data = readFileSync(file).subarray(44);
  return Float32Array.from({ length: data.length / 2 }, (_, i) => data.readInt16LE(2 * i) / 32768);
}

const turns = (of: (angle: number) => number) =>
  Float32Array.from({ length: WINDOW }, (_, i) => of((2 * Math.PI * i) / WINDOW));
const [COS, SIN] = [turns(Math.cos), turns(Math.sin)];

/** Every 10 ms, the loudness of each band: the fourth root of its energy. */
function spectrogram(samples: Float32Array): number[][] {
  const spectra: number[][] = [];
  for (let at = 0; at + WINDOW <= samples.length; at += HOP) {
    const frame = samples.slice(at, at + WINDOW).map((sample, i) => sample * (1 - COS[i]));
    const band = (from: number, to: number): number => {
      let energy = 0;
      for (let bin = from; bin < to; bin++) {
        let re = 0;
        let im = 0;
        for (let i = 0; i < WINDOW; i++) {
          re += frame[i] * COS[(bin * i) & (WINDOW - 1)];
          im += frame[i] * SIN[(bin * i) & (WINDOW - 1)];
        }
        energy += re * re + im * im;
      }
      return energy ** 0.25;
    };
    spectra.push(EDGES.slice(1).map((to, i) => band(EDGES[i], to)));
  }
  return spectra;
}

/** With each band's mean taken off and a length of one, so that a product is a correlation. */
function normalised(spectra: number[][]): number[] {
  const means = spectra[0].map(
    (_, i) => spectra.reduce((sum, s) => sum + s[i], 0) / spectra.length,
  );
  const values = spectra.flatMap((spectrum) => spectrum.map((value, i) => value - means[i]));
  const length = Math.hypot(...values) || 1;
  return values.map((value) => value / length);
}

/**
 * Returns the measure of a recording: the median, over its seconds, of the correlation between a
 * second's spectrogram and that of the stretch of `spoken`, played in a loop, that fits it best.
 */
export function likenessTo(spoken: Float32Array): (heard: Float32Array) => number {
  const spectra = spectrogram(spoken);
  const looped = [...spectra, ...spectra.slice(0, PIECE)];
  const stretches = spectra.map((_, at) => normalised(looped.slice(at, at + PIECE)));
  return (heard) => {
    const all = spectrogram(heard);
    const scores = Array.from({ length: Math.floor(all.length / PIECE) }, (_, second) => {
      const piece = normalised(all.slice(second * PIECE, (second + 1) * PIECE));
      const fit = (stretch: number[]) =>
        stretch.reduce((sum, value, i) => sum + value * piece[i], 0);
      return Math.max(...stretches.map(fit));
    });
    return scores.sort((a, b) => a - b)[scores.length >> 1] ?? 0;
  };
}
