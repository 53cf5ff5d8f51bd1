/** A reverse proxy that records all traffic. It sees the worker's requests like any others. */
import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request as forward,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Exchange {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Undefined until it is sent, and where the connection is cut instead. */
  reply?: Reply;
}

export class RecordingProxy {
  /** In order of arrival. */
  exchanges: Exchange[] = [];
  /** The server's URL. */
  target: string;
  /** The path under which the server appears. Nothing is served outside it. */
  prefix = '/';
  /** Replaces a reply, or returns undefined to cut the connection. */
  tamper: (path: string, reply: Reply) => Reply | undefined = (_path, reply) => reply;

  private readonly holds = new Map<string, Promise<unknown>>();
  private readonly server = createServer((request, response) => {
    this.relay(request, response).catch(() => response.destroy());
  });

  private constructor(target: string) {
    this.target = target;
  }

  static async start(target: string): Promise<RecordingProxy> {
    const proxy = new RecordingProxy(target);
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${this.prefix}`;
  }

  /** The key uploads and queries so far, as `keys 201` or `query 200`. */
  get posts(): string[] {
    return this.exchanges
      .filter(({ method }) => method === 'POST')
      .map(({ path, reply }) => `${path.split('/').at(-1)} ${reply?.status}`);
  }

  /** Keeps requests whose path ends in `ending` waiting, until the returned function is called. */
  hold(ending: string): () => void {
    const gate = new EventTarget();
    this.holds.set(ending, once(gate, 'open'));
    return () => gate.dispatchEvent(new Event('open'));
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url: path = '', headers } = request;
    const exchange: Exchange = { method, path, headers, body: Buffer.alloc(0) };
    this.exchanges.push(exchange);
    exchange.body = await buffer(request);
    for (const [ending, opened] of this.holds) if (path.endsWith(ending)) await opened;
    exchange.reply = this.tamper(path, await this.ask(exchange));
    if (!exchange.reply) response.destroy();
    else response.writeHead(exchange.reply.status, exchange.reply.headers).end(exchange.reply.body);
  }

  private async ask({ method, path, headers, body }: Exchange): Promise<Reply> {
    if (!path.startsWith(this.prefix)) return bareReply(404);
    const url = `${this.target}/${path.slice(this.prefix.length)}`;
    const request = forward(url, { method, headers }).end(body);
    const [reply] = (await once(request, 'response')) as [IncomingMessage];
    return { status: reply.statusCode ?? 0, headers: reply.headers, body: await buffer(reply) };
  }
}

/** A reply with no header but its length. */
export function bareReply(status: number, body: Buffer = Buffer.alloc(0)): Reply {
  return { status, headers: { 'content-length': String(body.length) }, body };
}
