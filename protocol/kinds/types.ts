/** Public settings that an importer found in its input and that key spelling depends on. */
export type KeyOptions = Readonly<Record<string, string>>;

/** How one kind of dataset spells its keys. Importer and client apply the same rules. */
export interface KeyRules {
  /**
   * The one spelling under which `input` is stored.
   * Throws `INVALID_KEY`, naming the cause but not the key, where no such key can exist.
   */
  normalise(input: string, options: KeyOptions): string;
  /**
   * A looser form of a normalised key. Keys with equal folds share a row, so one lookup finds the
   * exact key or, failing that, a near one.
   */
  fold?: (key: string) => string;
}

/** A string, or an object by column name where a table has several value columns. */
export type KvValue = string | Record<string, string>;

export interface WikipediaValue {
  title: string;
  /** Plain text. Blank lines part paragraphs; `== Heading ==` and `* item` lines give structure. */
  text: string;
}

export interface DnsRecord {
  name: string;
  type: string;
  ttl: number;
  data: string;
}

export type DnsValue = DnsRecord[];

export interface BitcoinValue {
  /** A decimal integer. */
  satoshis: string;
}
