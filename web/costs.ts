/** A lookup's traffic, as both “what the server saw” and the comparison show it. */
import type { LookupCost } from '../client/browser.ts';
import { formatBytes } from '../protocol/bytes.ts';
import { formatDuration } from './format.ts';

export const LOOKUP_FIGURES: [name: string, figure: (cost: LookupCost) => string][] = [
  ['Sent', (cost) => formatBytes(cost.sentBytes)],
  ['Received', (cost) => formatBytes(cost.receivedBytes)],
];

export function setupFigure({ keyBytes, hintBytes, setupMs }: LookupCost): string {
  return `${formatBytes(keyBytes + hintBytes)} in ${formatDuration(setupMs)}`;
}

export function addCosts(a: LookupCost, b: LookupCost): LookupCost {
  const sum = { ...a };
  for (const name of Object.keys(sum) as (keyof LookupCost)[]) sum[name] += b[name];
  return sum;
}
