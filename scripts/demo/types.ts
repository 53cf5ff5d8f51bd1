import type { PackagedFile } from './packages.ts';

/** A file's bytes or text, or a folder's files by name. */
export type Content = Uint8Array | string | Record<string, Uint8Array>;

/** One input file of a demo, with all that is said of it. The labels of a missing part go too. */
export interface Part {
  /** The file's name in the cache. */
  file: string;
  /** Makes the file's content. `read` fetches a package's data file. */
  make(read: (file: PackagedFile) => Promise<Uint8Array>): Promise<Content>;
  source: string;
  date?: string;
  licence?: string;
  description: string;
  examples: string[];
}

export interface Demo {
  /** The first dataset's name. */
  name: string;
  /** The name, unless it is given. */
  kind?: string;
  /** The data is built once for each. The first dataset is NAME, and the others NAME-SCHEME. */
  schemes: [string, ...string[]];
  flags?: string[];
  /** In the order of import: the last value of a key wins. */
  parts: Part[];
}
