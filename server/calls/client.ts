/** One connection that holds a mailbox: what it may send, and what it is too slow to be sent. */
import type { WebSocket } from 'ws';
import type { Bytes } from '../../protocol/bytes.ts';
import type { Greeting } from '../../protocol/calls/greeting.ts';
import { type Frame, malformed, sliceBytes } from '../../protocol/calls/messages.ts';
import { BlindfetchError } from '../../protocol/errors.ts';

/** A packet, a note and a slice of a query. */
const MESSAGES_PER_TICK = 3;
const POLICY_VIOLATION = 1008;
/** For a refusal to arrive, before the socket is cut. */
const PARTING_MS = 2000;

export interface ClientBounds {
  uploadBytes: number;
  slices: number;
  /** With more than this waiting for the client, it is sent nothing further. */
  backlogBytes: number;
}

export function refuse(socket: WebSocket, { code, message }: BlindfetchError): void {
  socket.send(JSON.stringify({ code, detail: message } satisfies Greeting));
  socket.close(POLICY_VIOLATION);
  setTimeout(() => {
    socket.terminate();
  }, PARTING_MS).unref();
}

export class Client {
  readonly id: number;
  readonly mailbox: number;
  readonly socket: WebSocket;
  private readonly bounds: ClientBounds;
  /** Messages that it may still send. Each tick asks for a few. */
  private allowance: number;
  private upload = { round: -1, whole: new Uint8Array(), bytes: 0 };

  constructor(id: number, mailbox: number, socket: WebSocket, bounds: ClientBounds) {
    this.id = id;
    this.mailbox = mailbox;
    this.socket = socket;
    this.bounds = bounds;
    this.allowance = 2 * bounds.slices;
  }

  /** Never waits. Returns whether the frame was sent. */
  send(frame: Uint8Array): boolean {
    if (this.socket.bufferedAmount > this.bounds.backlogBytes) return false;
    this.socket.send(frame);
    return true;
  }

  allowTick(): void {
    // Enough is saved up for a burst after a stall, and no more.
    const most = 2 * this.bounds.slices + 256 * MESSAGES_PER_TICK;
    this.allowance = Math.min(most, this.allowance + MESSAGES_PER_TICK);
  }

  countMessage(): void {
    if (--this.allowance >= 0) return;
    throw new BlindfetchError('RATE_LIMITED', 'More messages came than the ticks asked for.');
  }

  /** Returns the whole upload with its last slice. Each round takes one, and they go in order. */
  addSlice({ at: round, body }: Frame, currentRound: number): Bytes | undefined {
    const { uploadBytes, slices } = this.bounds;
    if (round > currentRound + 1 || round < this.upload.round) {
      throw malformed(`a query for round ${round} came in round ${currentRound}`);
    }
    if (round > this.upload.round)
      this.upload = { round, whole: new Uint8Array(uploadBytes), bytes: 0 };
    const { upload } = this;
    const expected = Math.min(sliceBytes(uploadBytes, slices), uploadBytes - upload.bytes);
    if (expected === 0) throw malformed(`round ${round} has its query already`);
    if (body.length !== expected) {
      throw malformed(`a query's slice has ${body.length} bytes, and must have ${expected}`);
    }
    const { whole } = upload;
    whole.set(body, upload.bytes);
    upload.bytes += body.length;
    if (upload.bytes < uploadBytes) return undefined;
    upload.whole = new Uint8Array();
    return whole;
  }
}
