/** The flags that `serve` takes for calls. */
import { Option } from 'commander';
import { CALL_LIMITS, CALL_SCHEMES } from '../../protocol/calls/settings.ts';
import { BlindfetchError } from '../../protocol/errors.ts';
import { CALL_DEFAULTS, type CallOptions } from '../calls/options.ts';
import { wholeNumber } from './options.ts';

export interface CallFlags {
  calls?: boolean;
  callScheme?: string;
  callRound?: number;
  callSubround?: number;
  callPacket?: number;
  callMailboxes?: number;
  callPerAddress?: number;
}

export function callOptions(): Option[] {
  const { scheme, roundSeconds, subroundMs, packetBytes, mailboxes, perAddress } = CALL_DEFAULTS;
  const number = (flag: string, what: string, usual: number, range: readonly [number, number]) =>
    new Option(flag, `${what} (default: ${usual})`).argParser(wholeNumber(...range));
  return [
    new Option('--calls', 'carry calls and messages that hide who talks to whom'),
    new Option('--call-scheme <name>', `how mailboxes are read (default: ${scheme})`).choices(
      CALL_SCHEMES,
    ),
    number('--call-round <seconds>', 'calls start between rounds', roundSeconds, [1, 3600]),
    number('--call-subround <ms>', 'time between packets', subroundMs, CALL_LIMITS.subroundMs),
    number('--call-packet <bytes>', "a packet's size", packetBytes, CALL_LIMITS.packetBytes),
    number('--call-mailboxes <count>', 'the most people online', mailboxes, CALL_LIMITS.mailboxes),
    number('--call-per-address <count>', 'the most from one address', perAddress, [1, 65_536]),
  ];
}

export function callsOf(flags: CallFlags): CallOptions | undefined {
  if (!flags.calls) {
    if (!Object.keys(flags).some((name) => /^call[A-Z]/.test(name))) return undefined;
    throw new BlindfetchError('INVALID_ARGUMENT', 'The --call-… flags need --calls as well.');
  }
  return {
    scheme: flags.callScheme ?? CALL_DEFAULTS.scheme,
    roundSeconds: flags.callRound ?? CALL_DEFAULTS.roundSeconds,
    subroundMs: flags.callSubround ?? CALL_DEFAULTS.subroundMs,
    packetBytes: flags.callPacket ?? CALL_DEFAULTS.packetBytes,
    mailboxes: flags.callMailboxes ?? CALL_DEFAULTS.mailboxes,
    perAddress: flags.callPerAddress ?? CALL_DEFAULTS.perAddress,
  };
}
