/** What a visitor's text holds, read in the browser. */
import { base64 } from '@scure/base';
import { hasCode } from '../../../protocol/errors.ts';
import {
  describeCertificate,
  type Description,
} from '../../../protocol/kinds/certificates/describe.ts';
import { hashOf, type Stamp, stampOf } from '../../../protocol/kinds/certificates/index.ts';
import { readCertificates, readHash } from '../../../protocol/kinds/certificates/text.ts';
import { sctsOf } from '../../../protocol/kinds/certificates/x509.ts';

/** A certificate, or a hash alone. */
export interface Subject {
  /** As `get` takes it. */
  key: string;
  name: string;
  sha256: string;
  description?: Description;
  stamps: Stamp[];
}

/** Each certificate of a chain. Throws `INVALID_KEY` where the text holds none, and is no hash. */
export function subjectsOf(text: string): Subject[] {
  const hash = readHash(text);
  if (hash !== undefined) return [{ key: hash, name: hash, sha256: hash, stamps: [] }];
  return readCertificates(text).map((certificate) => {
    const description = describeCertificate(certificate);
    return {
      key: base64.encode(certificate.der),
      name: description.subject ?? 'Unnamed certificate',
      sha256: hashOf(certificate.der),
      description,
      stamps: sctsOf(certificate).map(stampOf),
    };
  });
}

/** A dataset's examples, by name. One that cannot be read is left out. */
export function examplesByName(examples: readonly string[]): Map<string, string> {
  return new Map(
    examples.flatMap((text) => {
      try {
        return subjectsOf(text).map(({ name, key }) => [name, key] as const);
      } catch (error) {
        if (hasCode(error, 'INVALID_KEY')) return [];
        throw error;
      }
    }),
  );
}
