/** The mailbox service of `serve --calls`. It is loaded only then. */
import type { Server } from 'node:http';
import { formatBytes } from '../../protocol/bytes.ts';
import {
  CALL_LIMITS,
  type Settings,
  settingsSchema,
  tableOf,
} from '../../protocol/calls/settings.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { chooseTable, costsOf, requireMemory } from '../engine/schemes.ts';
import type { Log } from '../log.ts';
import { type Clock, steadyClock } from './clock.ts';
import { type Access, Door } from './door.ts';
import { Exchange } from './exchange.ts';
import { LocalAnswerer } from './local-answerer.ts';
import { CALL_DEFAULTS, type CallOptions } from './options.ts';

export type CallSetup = Partial<CallOptions> & { clock?: Clock };

export interface Calls {
  exchange: Exchange;
  metrics(): Promise<string>;
  /** Takes the server's WebSockets, and starts the rounds. */
  start(server: Server): void;
  close(): Promise<void>;
}

export function settingsFor(options: CallOptions): Settings {
  const { scheme, mailboxes, packetBytes, subroundMs, roundSeconds } = options;
  const subrounds = Math.round((roundSeconds * 1000) / subroundMs);
  const [least] = CALL_LIMITS.subrounds;
  if (subrounds < least) {
    throw new BlindfetchError(
      'INVALID_ARGUMENT',
      `A round needs ${least} subrounds for its dialing. With subrounds of ${subroundMs} ms, ` +
        `give --call-round ${Math.ceil((least * subroundMs) / 1000)} or more.`,
    );
  }
  const { parameters } = chooseTable(scheme, mailboxes, packetBytes);
  return settingsSchema.parse({ ...options, parameters, subrounds });
}

export function openCalls(setup: CallSetup, threads: number, access: Access, log: Log): Calls {
  const { clock = steadyClock, ...options } = { ...CALL_DEFAULTS, ...setup };
  const settings = settingsFor(options);
  const costs = costsOf(tableOf(settings));
  // While a round is dialed, each client has two queries here, and the upload of one.
  const upload = costs.keyBytes + costs.queryBytes;
  const perClient = 2 * (costs.keyMemoryBytes + costs.selectionBytes) + upload;
  const memoryBytes = costs.memoryBytes + settings.mailboxes * perClient;
  requireMemory({ ...costs, memoryBytes });
  const answerer = new LocalAnswerer(tableOf(settings), threads);
  const exchange = new Exchange(settings, options.perAddress, answerer, log);
  const door = new Door(exchange, options.perAddress, access);
  let stop: (() => void) | undefined;
  return {
    exchange,
    metrics: () => exchange.metrics.registry.metrics(),
    start(server) {
      door.attach(server);
      stop = clock(exchange, settings.subroundMs);
      log(
        `calls: ${settings.mailboxes} mailboxes of ${settings.packetBytes} B under ` +
          `${settings.scheme}, in rounds of ${options.roundSeconds} s; ` +
          `${formatBytes(memoryBytes)} of memory when full`,
      );
    },
    async close() {
      stop?.();
      door.close();
      await exchange.close();
    },
  };
}
