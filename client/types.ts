import type { DatasetSummary } from '../protocol/manifest.ts';

export type LookupResult<Value = unknown> = { found: true; value: Value } | { found: false };

/** The step that a connection is at. None of it depends on the key asked for. */
export interface Progress {
  step: 'generating-keys' | 'uploading-keys' | 'querying';
  /** How much of this step is done, from 0 to 1. */
  fraction: number;
}

/** What one lookup cost. Key set-up is counted in `keyBytes` and `setupMs` alone. */
export interface LookupCost {
  totalMs: number;
  serverMs: number;
  sentBytes: number;
  receivedBytes: number;
  keyBytes: number;
  setupMs: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface ConnectOptions {
  signal?: AbortSignal;
}

export interface GetOptions extends CallOptions {
  onCost?: (cost: LookupCost) => void;
  /**
   * Fetches one part only, where a few very long values make a dataset's lookups fetch several.
   * Such a value then rejects with `VALUE_LONG`.
   */
  quick?: boolean;
}

/** A connection to one dataset. */
export interface Dataset<Value = unknown> {
  /** What the server said of the dataset when the connection was made. */
  readonly info: DatasetSummary;
  /** Makes and uploads the keys now. Otherwise the first `get` does. */
  prepare(options?: CallOptions): Promise<void>;
  get(key: string, options?: GetOptions): Promise<LookupResult<Value>>;
  /** Wipes the secret key, and ends the worker in a browser. */
  close(): Promise<void>;
}
