/** Server time against traffic, as an SVG with logarithmic axes. */
import type { Measurement } from '../server/cli/measure.ts';

const PLOT = { left: 70, right: 700, top: 60, bottom: 380 };
const TRAFFIC_TICKS = ['10 KB', '100 KB', '1 MB', '10 MB', '100 MB', '1 GB'];
const TIME_TICKS = ['1 ms', '10 ms', '100 ms', '1 s', '10 s'];
const COLOURS = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#b0548f',
  '#7a6a00',
  '#444',
  '#6a3d9a',
  '#a50f15',
];

const x = (bytes: number): number =>
  Math.round(
    PLOT.left + ((Math.log10(bytes) - 4) / (TRAFFIC_TICKS.length - 1)) * (PLOT.right - PLOT.left),
  );
const y = (ms: number): number =>
  Math.round(PLOT.bottom - (Math.log10(ms) / (TIME_TICKS.length - 1)) * (PLOT.bottom - PLOT.top));

function text(atX: number, atY: number, words: string, anchor: string, colour = '#333'): string {
  return `<text x="${atX}" y="${atY}" text-anchor="${anchor}" fill="${colour}">${words}</text>`;
}

function axes(): string[] {
  return [
    ...TRAFFIC_TICKS.flatMap((label, i) => [
      `<path d="M${x(10 ** (i + 4))} ${PLOT.top}V${PLOT.bottom}" stroke="#ddd"/>`,
      text(x(10 ** (i + 4)), PLOT.bottom + 20, label, 'middle'),
    ]),
    ...TIME_TICKS.flatMap((label, i) => [
      `<path d="M${PLOT.left} ${y(10 ** i)}H${PLOT.right}" stroke="#ddd"/>`,
      text(PLOT.left - 8, y(10 ** i) + 4, label, 'end'),
    ]),
  ];
}

function marks(m: Measurement, index: number): string[] {
  const colour = COLOURS[index % COLOURS.length] ?? '#333';
  const later = x(m.queryBytes + m.responseBytes);
  const first = x(m.queryBytes + m.responseBytes + m.keyBytes + m.hintBytes);
  const height = y(m.serverMs);
  return [
    `<path d="M${later} ${height}H${first}" stroke="${colour}" stroke-dasharray="3 3"/>`,
    `<circle cx="${first}" cy="${height}" r="7" fill="#fff" stroke="${colour}" stroke-width="1.5"/>`,
    `<circle cx="${later}" cy="${height}" r="4" fill="${colour}"/>`,
    // Schemes of like speed have their names on alternate sides.
    text(first, height + (index % 2 === 0 ? -12 : 22), m.scheme, 'middle', colour),
  ];
}

export function drawSchemes(measurements: Measurement[], shape: string): string {
  const middle = (PLOT.left + PLOT.right) / 2;
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 440" font-family="sans-serif" font-size="13">',
    '<rect width="740" height="440" fill="#fff"/>',
    text(PLOT.left, 22, 'Server time on one thread, against traffic', 'start'),
    text(PLOT.left, 42, shape, 'start', '#666'),
    ...axes(),
    ...measurements.flatMap(marks),
    text(
      middle,
      426,
      'Dot: each lookup. Ring: the first, with its keys or hint.',
      'middle',
      '#666',
    ),
    '</svg>\n',
  ].join('\n');
}
