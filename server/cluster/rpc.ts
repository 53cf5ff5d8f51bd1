/**
 * Calls from one member to another, over NATS's request and reply. A value of any size travels as
 * numbered frames that fit the payload limit. Signs of life tell a slow member from a lost one.
 */
import { createInbox, type Msg } from '@nats-io/transport-node';
import { BlindfetchError, isErrorCode, messageOf } from '../../protocol/errors.ts';
import type { Log } from '../log.ts';
import type { Nats } from './connection.ts';
import { pack, unpack } from './encoding.ts';
import { ClusterFault } from './fault.ts';
import { CLUSTER_LIMITS } from './limits.ts';

/** A name, with the types of what it takes and gives. A change of either takes a new name. */
export interface Procedure<Request, Reply> {
  name: string;
  types?: (request: Request) => Reply;
}

/** `signal` aborts where the caller no longer waits. */
type Handler<Request, Reply> = (request: Request, signal: AbortSignal) => Promise<Reply>;

type Outcome = { reply?: unknown } | { code: string; message: string };

/** A frame is one of these, a 32-bit number, and data. */
const Frame = { more: 0, last: 1, pulse: 2, cancel: 3 };
const HEADER_BYTES = 5;
const NO_RESPONDERS = 503;

/** The member is gone or silent. It may have acted on the call, or may yet. */
export class Unreachable extends ClusterFault {}

class Assembly {
  /** Pulses since anything arrived. Unlike a time, this does not grow while we are stalled. */
  silence = 0;
  private readonly pieces: Uint8Array[] = [];

  /** Returns the whole value with its last frame. Throws where NATS has dropped one. */
  take(frame: Uint8Array): { value: unknown } | undefined {
    this.silence = 0;
    if (frame[0] === Frame.pulse) return undefined;
    if (Buffer.from(frame.subarray(1, HEADER_BYTES)).readUInt32LE() !== this.pieces.length) {
      throw new Unreachable('A part of a message was lost on the way.');
    }
    this.pieces.push(frame.subarray(HEADER_BYTES));
    if (frame[0] !== Frame.last) return undefined;
    return { value: unpack(Buffer.concat(this.pieces.splice(0))) };
  }
}

interface Outgoing {
  reply: Assembly;
  resolve: (reply: unknown) => void;
  reject: (error: unknown) => void;
}

interface Incoming {
  request: Assembly;
  /** Once the request is whole. */
  running?: AbortController;
}

function errorOf({ code, message }: { code: string; message: string }): BlindfetchError {
  if (code === 'DATASET_UNAVAILABLE') return new ClusterFault(message);
  return new BlindfetchError(isErrorCode(code) ? code : 'INTERNAL', message);
}

export class Rpc {
  private readonly nats: Nats;
  private readonly log: Log;
  private readonly inbox = createInbox();
  private readonly handlers = new Map<string, Handler<never, unknown>>();
  /** Both by the subject that the reply goes to. */
  private readonly outgoing = new Map<string, Outgoing>();
  private readonly incoming = new Map<string, Incoming>();
  private calls = 0;

  constructor(nats: Nats, member: string, log: Log) {
    this.nats = nats;
    this.log = log;
    const listen = (subject: string, take: (message: Msg) => void): void => {
      nats.connection.subscribe(subject, {
        callback(error, message) {
          if (!error) take(message);
        },
      });
    };
    listen(`${this.inbox}.*`, this.takeReply);
    listen(nats.subject('call', member), this.takeRequest);
    const timer = setInterval(this.pulse, CLUSTER_LIMITS.pulseMs).unref();
    nats.closed.addEventListener('abort', () => {
      clearInterval(timer);
      for (const { reject } of this.outgoing.values()) reject(nats.closed.reason);
      for (const { running } of this.incoming.values()) running?.abort();
    });
  }

  on<Request, Reply>({ name }: Procedure<Request, Reply>, handler: Handler<Request, Reply>): void {
    this.handlers.set(name, handler);
  }

  /** Waits for as long as the member shows life. The handler's errors keep their codes. */
  async call<Request, Reply>(
    member: string,
    { name }: Procedure<Request, Reply>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Reply> {
    signal?.throwIfAborted();
    this.nats.closed.throwIfAborted();
    const [subject, reply] = [this.nats.subject('call', member), `${this.inbox}.${this.calls++}`];
    const abort = (): void => this.outgoing.get(reply)?.reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    try {
      const outcome = (await new Promise((resolve, reject) => {
        this.outgoing.set(reply, { reply: new Assembly(), resolve, reject });
        this.send(subject, { name, request }, reply);
      }).catch((error: unknown) => {
        this.sendFrame(subject, Frame.cancel, reply);
        throw error;
      })) as Outcome;
      if ('code' in outcome) throw errorOf(outcome);
      return outcome.reply as Reply;
    } finally {
      this.outgoing.delete(reply);
      signal?.removeEventListener('abort', abort);
    }
  }

  private send(subject: string, value: unknown, reply?: string): void {
    const [bytes, { chunkBytes }] = [pack(value), this.nats];
    for (let at = 0, number = 0; at < bytes.length; at += chunkBytes) {
      const kind = at + chunkBytes < bytes.length ? Frame.more : Frame.last;
      this.sendFrame(subject, kind, reply, number++, bytes.subarray(at, at + chunkBytes));
    }
  }

  private sendFrame(subject: string, kind: number, reply?: string, number = 0, data?: Uint8Array) {
    if (this.nats.connection.isClosed()) return;
    const frame = Buffer.allocUnsafe(HEADER_BYTES + (data?.length ?? 0));
    frame.writeUInt32LE(number, frame.writeUInt8(kind));
    if (data) frame.set(data, HEADER_BYTES);
    this.nats.connection.publish(subject, frame, { reply });
  }

  private readonly takeReply = ({ subject, headers, data }: Msg): void => {
    const call = this.outgoing.get(subject);
    try {
      if (headers?.code === NO_RESPONDERS) throw new Unreachable('The member is not connected.');
      const whole = call?.reply.take(data);
      if (whole) call?.resolve(whole.value);
    } catch (error) {
      call?.reject(error);
    }
  };

  private readonly takeRequest = ({ reply, data }: Msg): void => {
    if (!reply) return;
    const call = this.incoming.get(reply) ?? { request: new Assembly() };
    this.incoming.set(reply, call);
    try {
      if (data[0] === Frame.cancel) throw new Unreachable('The caller no longer waits.');
      const whole = call.request.take(data);
      if (whole) void this.run(reply, whole.value, (call.running = new AbortController()).signal);
    } catch (error) {
      call.running?.abort(error);
      this.incoming.delete(reply);
    }
  };

  private async run(reply: string, value: unknown, signal: AbortSignal): Promise<void> {
    let outcome: Outcome;
    try {
      const { name, request } = value as { name: string; request: never };
      const handler = this.handlers.get(name);
      if (!handler) throw new ClusterFault(`The member does not know "${name}"; upgrade it.`);
      outcome = { reply: await handler(request, signal) };
    } catch (error) {
      const named = error instanceof BlindfetchError;
      if (!named && !signal.aborted) this.log(messageOf(error), { level: 'error' });
      outcome = { code: named ? error.code : 'INTERNAL', message: messageOf(error) };
    }
    this.incoming.delete(reply);
    if (!signal.aborted) this.send(reply, outcome);
  }

  private readonly pulse = (): void => {
    for (const [reply, { request, running }] of this.incoming) {
      if (!running && ++request.silence > CLUSTER_LIMITS.missedPulses) this.incoming.delete(reply);
      else this.sendFrame(reply, Frame.pulse);
    }
    for (const { reply, reject } of this.outgoing.values()) {
      if (++reply.silence > CLUSTER_LIMITS.missedPulses)
        reject(new Unreachable('The member has fallen silent.'));
    }
  };
}
