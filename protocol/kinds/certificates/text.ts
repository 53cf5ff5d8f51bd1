/** Certificates and hashes as people paste them: PEM (RFC 7468), base64 and fingerprints. */
import { base64, base64nopad, hex } from '@scure/base';
import { invalidKey } from '../key-text.ts';
import { damaged, Tag } from './der.ts';
import {
  BUNDLE,
  type Certificate,
  NOT_A_CERTIFICATE,
  parseCertificate,
  PRIVATE_KEY,
} from './x509.ts';

export const PEM_BEGIN = /-{5}BEGIN ([A-Z0-9 #]{1,40})-{5}/;
export const CERTIFICATE_LABEL = /^(?:X509 |TRUSTED )?CERTIFICATE$/;

const HASH_NAME = /^(?:sha-?256(?: fingerprint)?\s*[:=]\s*|0x|\\x)/i;
const OTHER_HASHES = new Map([
  [32, 'an MD5'],
  [40, 'a SHA-1'],
  [96, 'a SHA-384'],
  [128, 'a SHA-512'],
]);

/** A SHA-256 in lower-case hex. Undefined where `text` does not look like any hash. */
export function readHash(text: string): string | undefined {
  if (/^[0-9a-f]{64}$/.test(text)) return text;
  const bare = text.trim().replace(HASH_NAME, '');
  if (/^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/.test(bare)) return hex.encode(base64.decode(bare));
  const digits = bare.replace(/^(?:sha-?1|md5) fingerprint=/i, '').replace(/[:\s]/g, '');
  if (!/^[0-9a-f]{32,128}$/i.test(digits)) return undefined;
  if (digits.length === 64) return digits.toLowerCase();
  const other = OTHER_HASHES.get(digits.length);
  throw invalidKey(
    other === undefined
      ? `the hash has ${String(digits.length)} digits, and a SHA-256 has 64`
      : `this is ${other} hash, and the set holds SHA-256 hashes`,
  );
}

/** JSON and environment files write a line break as `\n`. */
export function decodeCertificate(body: string): Certificate {
  let bytes: Uint8Array;
  try {
    bytes = base64nopad.decode(body.replace(/\\[rn]|[\s=]/g, ''));
  } catch {
    throw damaged();
  }
  return parseCertificate(bytes);
}

/** Why PEM blocks with these labels, none of them a certificate's, will not do. */
export function refuseLabels(labels: readonly string[]): Error {
  if (labels.some((label) => label.includes('PRIVATE KEY'))) return invalidKey(PRIVATE_KEY);
  if (labels.some((label) => /PKCS|CMS/.test(label))) return invalidKey(BUNDLE);
  return invalidKey('this is a public key, a signing request or the like, not a certificate');
}

/** Those of a PEM text, in order, or the one that is given in base64. */
export function readCertificates(text: string): [Certificate, ...Certificate[]] {
  // Splitting on a pattern with one group gives the text before, then a label and a body in turn.
  const [, ...pieces] = text.split(PEM_BEGIN);
  if (pieces.length === 0) {
    if (text.trim() === '') throw invalidKey('the certificate is empty');
    if (!/^\s*M[\w+/=\s]{100,}$/.test(text)) throw invalidKey(NOT_A_CERTIFICATE);
    return [decodeCertificate(text)];
  }
  const labels = pieces.filter((_, i) => i % 2 === 0);
  const [first, ...rest] = labels.flatMap((label, i) => {
    const body = pieces[2 * i + 1]?.split('-----', 1)[0] ?? '';
    return CERTIFICATE_LABEL.test(label) ? [decodeCertificate(body)] : [];
  });
  if (!first) throw refuseLabels(labels);
  return [first, ...rest];
}

/** Whether a file that starts with these bytes is DER. No text has such a second byte. */
export function isDer([tag, length = 0]: Uint8Array): boolean {
  return tag === Tag.sequence && length > 0x80 && length < 0x85;
}

/** A file's content, as `get` takes it. */
export function textOfFile(bytes: Uint8Array): string {
  if (isDer(bytes)) return base64.encode(bytes);
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes);
}
