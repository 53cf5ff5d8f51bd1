/** Offers a server queries at a steady rate, whatever it answers, and watches how it holds up. */
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

/** A query, and a test of its reply. */
export interface Probe {
  query: Uint8Array;
  isRight(reply: Buffer): boolean;
}

export interface Endurance {
  /** Requests that were sent, and right answers that came, within the time. */
  offered: number;
  answered: number;
  /** 503s with `Retry-After`. */
  refusalMs: number[];
  wrong: number;
  /** Any other status, or none. */
  failed: number;
  /** Infinity where a check failed. */
  healthMs: number[];
  residentBytes: number[];
  busySeconds: number;
}

const CHECK_EVERY_MS = 250;

async function metric(url: string, name: string): Promise<number> {
  const text = await (await fetch(`${url}/metrics`)).text();
  return Number(new RegExp(`^${name} (.*)`, 'm').exec(text)?.[1]);
}

async function watch(url: string, end: number, run: Endurance): Promise<void> {
  const busyBefore = await metric(url, 'blindfetch_busy_seconds_total');
  for (let check = 0; performance.now() < end; check++) {
    const start = performance.now();
    const response = await fetch(`${url}/${check % 2 ? 'readyz' : 'healthz'}`).catch(() => null);
    await response?.text();
    run.healthMs.push(response?.ok ? performance.now() - start : Infinity);
    if (check % 4 === 0) run.residentBytes.push(await metric(url, 'process_resident_memory_bytes'));
    await sleep(Math.min(CHECK_EVERY_MS, end - performance.now()));
  }
  run.busySeconds = (await metric(url, 'blindfetch_busy_seconds_total')) - busyBefore;
}

export async function overload(
  url: string,
  dataset: string,
  probes: Probe[],
  { perSecond, seconds }: { perSecond: number; seconds: number },
): Promise<Endurance> {
  const run: Endurance = {
    ...{ offered: 0, answered: 0, wrong: 0, failed: 0, busySeconds: 0 },
    ...{ refusalMs: [], healthMs: [], residentBytes: [] },
  };
  const agent = new Agent({ keepAlive: true, timeout: 30_000 });
  const start = performance.now();
  const end = start + seconds * 1000;

  async function ask(probe: Probe): Promise<void> {
    const sent = performance.now();
    const outgoing = request(`${url}/api/v1/datasets/${dataset}/query`, { method: 'POST', agent });
    outgoing.on('error', () => undefined).end(probe.query);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const reply = Buffer.concat((await response.toArray()) as Buffer[]);
    if (response.statusCode === 503 && response.headers['retry-after']) {
      run.refusalMs.push(performance.now() - sent);
    } else if (response.statusCode !== 200) run.failed++;
    else if (!probe.isRight(reply)) run.wrong++;
    else if (performance.now() < end) run.answered++;
  }

  const watching = watch(url, end, run);
  for (let now = start; now < end; now = performance.now()) {
    while (run.offered <= ((now - start) / 1000) * perSecond) {
      const probe = probes[run.offered++ % probes.length];
      if (probe) ask(probe).catch(() => performance.now() < end && run.failed++);
    }
    await sleep(5);
  }
  await watching;
  agent.destroy();
  return run;
}
