/** A slow link and a slow CPU. DevTools' own throttles do not reach a page's workers. */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Link {
  url: string;
  /** Both ways, with HTTP's headers. */
  bytes: () => number;
  close: () => void;
}

/** A relay to `target`. Its connections share `mbits` each way, and each takes a round trip to open. */
export async function slowLink(target: string, mbits: number, roundTripMs: number): Promise<Link> {
  const { hostname, port } = new URL(target);
  const freeAt = { up: 0, down: 0 };
  let bytes = 0;

  function relay(from: Socket, to: Socket, way: keyof typeof freeAt, openAt: number): void {
    let queue = Promise.resolve();
    const deliver = (size: number, act: () => void): void => {
      bytes += size;
      freeAt[way] = Math.max(freeAt[way], openAt, performance.now()) + size / (mbits * 125);
      const due = freeAt[way] + roundTripMs / 2;
      queue = queue.then(() => sleep(Math.max(0, due - performance.now()))).then(act);
    };
    from.setNoDelay().on('error', () => to.destroy());
    from.on('data', (chunk) => {
      deliver(chunk.length, () => to.write(chunk));
    });
    from.on('close', () => {
      deliver(0, () => to.end());
    });
  }

  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    relay(near, far, 'up', performance.now() + roundTripMs);
    relay(far, near, 'down', 0);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    bytes: () => bytes,
    close: () => server.close(),
  };
}

/** While `work` lasts, lets the processes run for one part in `factor` of the time. */
export async function slowed<T>(ids: number[], factor: number, work: () => Promise<T>): Promise<T> {
  const signal = (name: NodeJS.Signals): void => {
    for (const id of ids) {
      try {
        process.kill(id, name);
      } catch {
        // A browser ends its spare processes when it likes.
      }
    }
  };
  const done = new AbortController();
  const pacing = (async () => {
    for (let owed = 0; !done.signal.aborted;) {
      const started = performance.now();
      await sleep(2);
      signal('SIGSTOP');
      const stopped = performance.now();
      owed += (stopped - started) * (factor - 1);
      await sleep(Math.max(0, owed));
      signal('SIGCONT');
      owed -= performance.now() - stopped;
    }
  })();
  try {
    return await work();
  } finally {
    done.abort();
    await pacing;
  }
}
