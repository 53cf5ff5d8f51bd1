/** Stands between one client and the server: records its WebSocket, and can spoil it. */
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import { decodeFrame, type Frame } from '../../../protocol/calls/messages.ts';

export class Tap {
  /** Binary frames in each direction, in order. */
  readonly up: Frame[] = [];
  readonly down: Frame[] = [];
  /** The paths of plain requests. */
  readonly requests: string[] = [];
  /** The server's URL. */
  target: string;
  /** What is sent on in place of a client's frame. */
  spoil: (data: Buffer, frame: Frame) => Uint8Array[] = (data) => [data];
  /** Whether new connections are cut. */
  blocked = false;
  private upstream: WebSocket | undefined;
  private readonly sockets = new WebSocketServer({ noServer: true });
  private readonly server = createServer((request, response) => {
    const { method, headers } = request;
    this.requests.push(request.url!);
    const onward = forward(this.target + request.url, { method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers));
    });
    request.pipe(onward.on('error', () => response.destroy()));
  });

  private constructor(target: string) {
    this.target = target;
    this.server.on('upgrade', (request, raw, head) => {
      raw.on('error', () => undefined);
      if (this.blocked) return void raw.destroy();
      const { origin, host = '' } = request.headers;
      const server = new WebSocket(this.target + request.url, { origin, headers: { host } });
      server.on('error', () => raw.destroy());
      server.on('open', () => {
        this.sockets.handleUpgrade(request, raw, head, (client) => this.relay(client, server));
      });
    });
  }

  static async before(target: string): Promise<Tap> {
    const tap = new Tap(target);
    await once(tap.server.listen(0, '127.0.0.1'), 'listening');
    return tap;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Resolves once the server has read all that was sent on. */
  async flush(): Promise<void> {
    this.upstream!.ping();
    await once(this.upstream!, 'pong');
  }

  cut(): void {
    for (const socket of this.sockets.clients) socket.terminate();
  }

  /** What an observer can tell of these ticks: each message's type and size, in order. */
  outwardly(from: number, to: number): { up: string[]; down: string[] } {
    const told = ({ type, at, body }: Frame) => `${type} ${at} ${body.length}`;
    const packetOf = (tick: number) =>
      this.up.findIndex(({ type, at }) => type === 'packet' && at === tick);
    const down = this.down.filter(({ at }) => at >= from && at < to);
    // On a loaded machine, the next tick can fall between two clients' answers.
    const ordered = down.toSorted((a, b) => a.at - b.at);
    return { up: this.up.slice(packetOf(from), packetOf(to)).map(told), down: ordered.map(told) };
  }

  async stop(): Promise<void> {
    this.cut();
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private relay(client: WebSocket, server: WebSocket): void {
    this.upstream = server;
    client.on('message', (data: Buffer, binary) => {
      if (!binary) return server.send(String(data));
      const frame = decodeFrame(data);
      this.up.push(frame);
      for (const each of this.spoil(data, frame)) server.send(each);
    });
    server.on('message', (data: Buffer, binary) => {
      if (binary) this.down.push(decodeFrame(data));
      client.send(data, { binary });
    });
    const ABRUPT = [1005, 1006];
    client.on('close', (code) => (ABRUPT.includes(code) ? server.terminate() : server.close(code)));
    server.on('close', () => client.close());
  }
}
