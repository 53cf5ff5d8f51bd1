import type { Bytes } from '../protocol/bytes.ts';

/** The server's side of one dataset. Failures are BlindfetchErrors. */
export interface Transport {
  manifest(signal?: AbortSignal): Promise<unknown>;
  uploadKeys(
    message: Bytes,
    onFraction: (fraction: number) => void,
    signal?: AbortSignal,
  ): Promise<void>;
  /** The reply is `replyBytes` long, unless it is corrupt. */
  query(message: Bytes, replyBytes: number, signal?: AbortSignal): Promise<Bytes>;
}
