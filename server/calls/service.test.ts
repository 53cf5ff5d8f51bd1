/** Who may connect, what they may send, and what they cannot hold up. */
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { encodeFrame } from '../../protocol/calls/messages.ts';
import { callsOf } from '../cli/call-options.ts';
import { until } from '../test/engine.ts';
import { Site } from '../test/site.ts';
import { certify } from '../test/tls.ts';
import { steadyClock } from './clock.ts';
import { IDLE_MS } from './exchange.ts';
import { knock, Rig } from './test/rig.ts';

it('lets no wrong token write to a mailbox, and the right one take it over', async () => {
  const rig = await Rig.start();
  const { url } = rig.site;
  const owner = await knock(url);
  const other = await knock(url);
  const packet = encodeFrame('packet', 0, new Uint8Array(640).fill(7));
  const { mailbox } = owner.claim;
  const written = () =>
    rig.exchange['rows'].subarray(mailbox * 640, (mailbox + 1) * 640).includes(7);

  for (const resume of [
    { mailbox, token: '0'.repeat(32) },
    { mailbox, token: other.claim.token },
    { mailbox: 7, token: owner.claim.token },
  ]) {
    const guest = await knock(url, { resume });
    guest.socket.send(packet);
    expect(await guest.refusal()).toMatchObject({ code: 'FORBIDDEN' });
  }
  other.socket.send(packet);
  await until(async () => (await rig.metric('packets_total')) === 1);
  expect(written()).toBe(false);
  expect(await rig.metric('refusals_total{code="FORBIDDEN"}')).toBe(3);

  const again = await knock(url, { resume: owner.claim });
  expect(again.claim).toEqual(owner.claim);
  await owner.refusal();
  again.socket.send(packet);
  await until(written);
});

it('bounds registration, in all and by address, and takes mailboxes back', async () => {
  const rig = await Rig.start({ mailboxes: 3, perAddress: 2 }, { proxies: 1 });
  // Only the last entry is the proxy's own.
  const from = (address: string, hello = {}) =>
    knock(rig.site.url, hello, { headers: { 'X-Forwarded-For': `${Math.random()}, ${address}` } });
  const [first, second] = [await from('192.0.2.1'), await from('192.0.2.1')];
  expect(await from('192.0.2.1')).toMatchObject({ code: 'RATE_LIMITED' });
  const third = await from('192.0.2.2');
  expect(await from('192.0.2.3')).toMatchObject({ code: 'OVERLOADED' });

  first.socket.close(1000);
  second.socket.terminate();
  await until(() => rig.exchange['byId'].size === 1);
  expect((await from('192.0.2.1')).claim.mailbox).toBe(first.claim.mailbox);
  expect(await from('192.0.2.3')).toMatchObject({ code: 'OVERLOADED' });

  for (let ms = 0; ms <= IDLE_MS + 480; ms += 480) rig.exchange.tick();
  expect(await third.refusal()).toMatchObject({ code: 'CLOSED' });
  expect(await rig.metric('mailboxes')).toBe(0);
  expect(await from('192.0.2.1', { resume: second.claim })).toMatchObject({ code: 'FORBIDDEN' });

  for (let i = 0; i < 16; i++) await from('192.0.2.4', { version: 0 });
  expect((await from('192.0.2.4')).detail).toMatch(/connects too often/);
});

/** Opens a WebSocket that says nothing and ignores a close. Resolves with whether it opened. */
function loiter(url: string, headers: Record<string, string>): Promise<boolean> {
  const upgrade = {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': '13',
    'Sec-WebSocket-Key': Buffer.alloc(16).toString('base64'),
  };
  const sockets: Socket[] = [];
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
  return new Promise((resolve) => {
    request(`${url}/api/v1/calls`, { agent: false, headers: { ...upgrade, ...headers } })
      .on('upgrade', (_, socket) => {
        sockets.push(socket.on('error', () => undefined));
        resolve(true);
      })
      .on('error', () => resolve(false))
      .end();
  });
}

it('lets no address shut the others out, and keeps few of those that it refuses', async () => {
  const rig = await Rig.start({ mailboxes: 2, perAddress: 1 }, { proxies: 1 });
  const { url } = rig.site;
  const from = (host: number) => ({ 'X-Forwarded-For': `192.0.2.${host}` });
  const crowd = async (count: number, headers: Record<string, string>) => {
    const opened = await Promise.all(Array.from({ length: count }, () => loiter(url, headers)));
    return opened.filter(Boolean).length;
  };
  const greeted = vi.spyOn(WebSocketServer.prototype, 'handleUpgrade');
  onTestFinished(() => greeted.mockRestore());
  // Eight pass, eight are told why not, and the rest get no handshake.
  expect(await crowd(24, from(1))).toBe(16);
  const { clients } = greeted.mock.contexts[0] as WebSocketServer;
  await crowd(80, { ...from(1), Origin: 'https://example.org' });
  expect((await knock(url, {}, { headers: from(2) })).claim).toBeDefined();
  expect(clients.size).toBeLessThanOrEqual(8 + 64 + 1);

  await Promise.all([3, 4, 5].map((host) => crowd(8, from(host))));
  expect((await knock(url, {}, { headers: from(6) })).detail).toMatch(/Too many are connecting/);
});

it('ends a connection that sends anything out of size or out of turn', async () => {
  const rig = await Rig.start({ mailboxes: 16 });
  const { url } = rig.site;
  const { uploadBytes } = rig.exchange.bounds;
  const frame = (type, at: number, bytes: number) => encodeFrame(type, at, new Uint8Array(bytes));
  for (const [frames, detail] of [
    [[frame('packet', 0, 639)], /639 bytes, and must have 640/],
    [[frame('invitation', 0, 73)], /73 bytes, and must have 72/],
    [[frame('tick', 0, 0)], /only a server/],
    [[Uint8Array.of(99, 0, 0, 0, 0)], /no known type/],
    [[frame('query', 0, 10)], /slice has 10 bytes/],
    [[frame('query', 2, uploadBytes)], /round 2 came in round 0/],
    [[encodeFrame('query', 0, new Uint8Array(uploadBytes).fill(255))], /quer/i],
    [Array(3).fill(frame('packet', 0, 640)), /More messages came/],
  ] as [Uint8Array[], RegExp][]) {
    const { socket, refusal } = await knock(url);
    for (const each of frames) socket.send(each);
    expect((await refusal()).detail).toMatch(detail);
  }
  const { socket } = await knock(url);
  socket.send(frame('query', 0, uploadBytes + 1));
  expect((await once(socket, 'close'))[0]).toBe(1009);
  expect(await knock(url, { version: 2 })).toMatchObject({ code: 'MESSAGE_VERSION' });
  expect(await knock(url, { resume: 'mine' })).toMatchObject({ code: 'MESSAGE_MALFORMED' });
});

it('sends a client that has stopped reading no more, and answers the others', async () => {
  const rig = await Rig.start();
  const [reader] = await rig.gather(1);
  const slow = await knock(rig.site.url);
  slow.socket.send(encodeFrame('query', 0, reader.tap.up[0].body));
  await until(async () => (await rig.metric('queries_total')) === 2);
  slow.socket.pause();
  // Fills the kernel's buffers, as minutes of answers would.
  const client = rig.exchange['byMailbox'].get(slow.claim.mailbox)!;
  client.socket.send(new Uint8Array(32 << 20));
  const backlog = client.socket.bufferedAmount;
  await rig.step(4);
  expect(reader.counts.rows).toBe(4);
  expect(client.socket.bufferedAmount).toBeLessThanOrEqual(backlog);
  // Four ticks, four answers and the invitations.
  expect(await rig.metric('unsent_total')).toBe(9);
});

it('keeps to read tokens and origins, under TLS', async () => {
  const site = new Site();
  const tls = certify(site.folder);
  const cors = ['https://app.example.org/'];
  const { url } = await site.serve({ tls, cors, readTokens: ['reader'], calls: { mailboxes: 8 } });
  const ca = readFileSync(tls.cert);
  const outcome = async (readToken?: string, origin?: string) =>
    (await knock(url, { readToken }, { ca, origin })).code ?? 'admitted';
  expect([await outcome(), await outcome('wrong')]).toEqual(['UNAUTHORIZED', 'UNAUTHORIZED']);
  for (const origin of [undefined, url, 'https://app.example.org']) {
    expect(await outcome('reader', origin)).toBe('admitted');
  }
  for (const origin of ['https://example.org', 'https://127.0.0.1:1', 'null']) {
    expect(await outcome('reader', origin)).toBe('UNAUTHORIZED');
  }
});

it('says in the list that it has calls, even to a client that offers HTTP/2', async () => {
  const site = new Site();
  const list = async () => {
    const headers = { Connection: 'Upgrade', Upgrade: 'h2c' };
    const [reply] = await once(
      request(`${site.url}/api/v1/datasets`, { headers }).end(),
      'response',
    );
    return JSON.parse(await text(reply));
  };
  await site.serve();
  expect(await list()).toEqual({ datasets: [] });
  await site.serve({ calls: { mailboxes: 8 } });
  expect(await list()).toEqual({ datasets: [], calls: true });
});

it('gathers no listeners on a connection whose every request offers HTTP/2', async () => {
  const { url } = (await Rig.start()).site;
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const seen: [Socket, number][] = [];
  const note = ({ socket }) => void seen.push([socket, socket.listenerCount('close')]);
  subscribe('http.server.request.start', note);
  onTestFinished(() => {
    unsubscribe('http.server.request.start', note);
    agent.destroy();
  });
  const headers = { Connection: 'keep-alive, Upgrade', Upgrade: 'h2c' };
  for (let i = 0; i < 4; i++) {
    const sent = request(`${url}/api/v1/datasets`, { agent, headers }).end();
    await text((await once(sent, 'response'))[0]);
  }
  const [socket, listeners] = seen[0];
  expect(seen.map(([each, count]) => each === socket && count)).toEqual(Array(4).fill(listeners));
});

it('names what is wrong with its settings', async () => {
  expect(callsOf({})).toBeUndefined();
  expect(callsOf({ calls: true })).toMatchObject({ roundSeconds: 300, subroundMs: 480 });
  expect(() => callsOf({ callPacket: 96 })).toThrow(/need --calls/);
  await expect(new Site().serve({ calls: { roundSeconds: 2 } })).rejects.toThrow(
    /--call-round 4 or more/,
  );
});

it('keeps time whether or not the answers are done', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const start = performance.now();
  const beats: string[] = [];
  const note = (what: string) => void beats.push(`${what} ${performance.now() - start}`);
  const answer = () => new Promise<void>(() => note('answer'));
  const stop = steadyClock({ tick: () => note('tick'), answer }, 480);
  await vi.advanceTimersByTimeAsync(1000);
  stop();
  await vi.advanceTimersByTimeAsync(1000);
  // A faked setImmediate may take a millisecond.
  expect(beats.join()).toMatch(/^tick 24[01],answer 48[01],tick 72[01],answer 96[01]$/);
});
