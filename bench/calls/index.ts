/** `calls[:SCHEME[:BYTES]]`: how many users this machine carries, and a projection of the paper's. */
import { formatBytes } from '../../protocol/bytes.ts';
import { CALL_SCHEMES } from '../../protocol/calls/settings.ts';
import { CALL_DEFAULTS } from '../../server/calls/options.ts';
import { median } from '../../server/cli/measure.ts';
import { chooseTable, costsOf } from '../../server/engine/schemes.ts';
import { heading, line } from '../report.ts';
import { type Load, type Outcome, runCrowd } from './crowd.ts';
import { PAPER, timeAtScale } from './projection.ts';

const SUBROUNDS = 10;
/** For each row of the table. No new trial starts after it, once one has passed. */
const SEARCH_MS = 32_000;
const STEP = 32;
/** The share of its capacity at which the default setting is taken through a round's dialing. */
const DIALING_LOAD = 0.75;

type Capacity = Load & Outcome & { failedAt: number };

function tell({ scheme, packetBytes, users }: Load, outcome: Outcome, label = ''): void {
  const { onTime, subrounds, p99Ms } = outcome;
  line(
    `${scheme}, ${packetBytes} B, ${users} users${label}`,
    `${onTime} of ${subrounds} subrounds on time, ${p99Ms < Infinity ? `p99 ${p99Ms.toFixed(0)} ms` : 'answers missing'}`,
  );
}

/** By the scheme's own estimate of its work. */
function firstGuess(scheme: string, packetBytes: number): number {
  const work = (users: number): number => costsOf(chooseTable(scheme, users, packetBytes)).work;
  let users = 4 * STEP;
  while (users * work(users) < 0.4 * CALL_DEFAULTS.subroundMs) users += 4 * STEP;
  return users;
}

/** Each trial's load is guessed from how busy the last one was, within the bounds found so far. */
async function capacityOf(scheme: string, packetBytes: number): Promise<Capacity | undefined> {
  const deadline = performance.now() + SEARCH_MS;
  let best: (Load & Outcome) | undefined;
  let failedAt = Infinity;
  for (let users = firstGuess(scheme, packetBytes); users > (best?.users ?? 0);) {
    const load = { scheme, packetBytes, users };
    const outcome = await runCrowd(load, SUBROUNDS);
    tell(load, outcome);
    if (outcome.onTime === SUBROUNDS) best = { ...load, ...outcome };
    else failedAt = users;
    if (best && performance.now() > deadline) break;
    // More users make each answer dearer too, so time grows faster than their number.
    const room = (0.85 * CALL_DEFAULTS.subroundMs) / median(outcome.busyMs);
    const guess = users * Math.max(0.6, room ** 0.7);
    let next = Math.min(guess, 0.85 * users);
    if (best)
      next =
        failedAt < Infinity ? (best.users + failedAt) / 2 : Math.max(guess, 1.1 * users + STEP);
    users = STEP * Math.floor(next / STEP);
  }
  return best && { ...best, failedAt };
}

function printTable(rows: string[][]): void {
  const [head = [], ...body] = rows;
  console.log();
  for (const row of [head, head.map(() => '---'), ...body]) console.log(`| ${row.join(' | ')} |`);
}

function rowOf({ scheme, packetBytes, users, failedAt, p99Ms }: Capacity): string[] {
  const { keyBytes, queryBytes, responseBytes } = costsOf(chooseTable(scheme, users, packetBytes));
  return [
    `\`${scheme}\``,
    `${packetBytes} B`,
    users.toLocaleString('en'),
    failedAt < Infinity ? failedAt.toLocaleString('en') : 'not reached',
    `${p99Ms.toFixed(0)} ms`,
    formatBytes(keyBytes + queryBytes),
    formatBytes(responseBytes),
  ];
}

async function projectionOf(scheme: string): Promise<string[]> {
  const { writeMs, answerMs } = await timeAtScale(scheme);
  const { users, threads, latencyMs, answeringMs } = PAPER;
  const answering = writeMs + Math.ceil(users / threads) * answerMs;
  return [
    `\`${scheme}\``,
    `${answerMs.toFixed(2)} ms`,
    `${writeMs.toFixed(0)} ms`,
    String(Math.ceil((users * answerMs) / (CALL_DEFAULTS.subroundMs - writeMs))),
    `${(answering + latencyMs - answeringMs).toFixed(0)} ms`,
  ];
}

export async function calls(only?: string, bytes?: string): Promise<void> {
  heading('Calls: simulated clients on loopback, sharing the cores with the server');
  const schemes = only ? [only] : CALL_SCHEMES;
  const found: Capacity[] = [];
  for (const packetBytes of bytes ? [Number(bytes)] : [96, CALL_DEFAULTS.packetBytes]) {
    for (const scheme of schemes) {
      const capacity = await capacityOf(scheme, packetBytes);
      if (capacity) found.push(capacity);
      else line(`${scheme}, ${packetBytes} B`, 'no load was carried on time');
    }
  }
  const usual = found.find(
    ({ scheme, packetBytes }) =>
      scheme === CALL_DEFAULTS.scheme && packetBytes === CALL_DEFAULTS.packetBytes,
  );
  if (usual) {
    const { scheme, packetBytes } = usual;
    const load = { scheme, packetBytes, users: Math.round(DIALING_LOAD * usual.users) };
    tell(load, await runCrowd(load, 'dialing'), ', dialing');
  }
  printTable([
    [
      'Scheme',
      'Packet',
      'Users on time',
      'Late at',
      'p99 latency',
      'Up, a round',
      'Down, a subround',
    ],
    ...found.map(rowOf),
  ]);

  heading(`Calls: a projection to ${PAPER.users} users of 96 B, against ${PAPER.latencyMs} ms`);
  const rows = [['Scheme', 'An answer', 'Rows in', 'Cores, projected', 'Latency, projected']];
  for (const scheme of schemes) rows.push(await projectionOf(scheme));
  printTable(rows);
}
