/** Prints figures beside their targets. */

export interface Target {
  text: string;
  holds: (value: number) => boolean;
}

export const atLeast = (bound: number, unit: string): Target => ({
  text: `at least ${bound}${unit}`,
  holds: (value) => value >= bound,
});

export const atMost = (bound: number, unit: string): Target => ({
  text: `at most ${bound}${unit}`,
  holds: (value) => value <= bound,
});

export function heading(text: string): void {
  console.log(`\n${text}\n${'-'.repeat(text.length)}`);
}

export function line(label: string, text: string): void {
  console.log(`  ${label.padEnd(48)} ${text}`);
}

export function figure(label: string, value: number, unit: string, target?: Target): void {
  const digits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  const verdict = target ? `${target.holds(value) ? 'met' : 'MISSED'}: ${target.text}` : '';
  line(label, `${`${value.toFixed(digits)}${unit}`.padEnd(14)} ${verdict}`.trimEnd());
}
