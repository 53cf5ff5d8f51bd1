/** The parts of an X.509 certificate (RFC 5280) that an audit needs. No signature is verified. */
import { hex } from '@scure/base';
import { viewOf } from '../../bytes.ts';
import { invalidKey } from '../key-text.ts';
import { childrenOf, contentOf, damaged, type Element, firstElement, Tag } from './der.ts';

const VERSION_TAG = 0xa0;
const EXTENSIONS_TAG = 0xa3;
/** 1.3.6.1.4.1.11129.2.4.2, from RFC 6962, section 3.3. */
const SCT_LIST = '2b06010401d679020402';
/** A version, a log's id and a time. */
const SCT_HEAD_BYTES = 1 + 32 + 8;
const MAX_DATE_MS = 8.64e15;

export const PRIVATE_KEY =
  'this is a private key, not a certificate; keep it secret and choose the certificate';
export const BUNDLE =
  'this is a PKCS #7 or PKCS #12 bundle; take its certificates out with `openssl pkcs7 -print_certs` or `openssl pkcs12 -nokeys`';
export const NOT_A_CERTIFICATE = 'this is not a certificate in PEM or DER, nor a SHA-256 hash';

export interface Certificate {
  der: Uint8Array;
  issuer: Element;
  validity: Element;
  subject: Element;
  /** Each extension's value, by its identifier in hex. */
  extensions: Map<string, Uint8Array>;
}

export interface Sct {
  /** The whole `SignedCertificateTimestamp`, as TLS serialises it. */
  bytes: Uint8Array;
  /** These two are known in version 1 only. */
  logId?: Uint8Array;
  issued?: Date;
}

function refuseOthers([first, second]: Element[]): void {
  if (first?.tag === Tag.identifier) throw invalidKey(BUNDLE);
  if (first?.tag === Tag.integer) throw invalidKey(first.content[0] === 3 ? BUNDLE : PRIVATE_KEY);
  if (second?.tag === Tag.octetString) throw invalidKey(PRIVATE_KEY);
}

function extensionsOf(wrapper: Element | undefined): Map<string, Uint8Array> {
  const list = wrapper ? childrenOf(childrenOf(wrapper, EXTENSIONS_TAG)[0]) : [];
  return new Map(
    list.map((extension) => {
      const fields = childrenOf(extension);
      const identifier = hex.encode(contentOf(fields[0], Tag.identifier));
      return [identifier, contentOf(fields.at(-1), Tag.octetString)];
    }),
  );
}

/** What follows the certificate, such as OpenSSL's trust settings, is no part of it. */
export function parseCertificate(bytes: Uint8Array): Certificate {
  if (bytes[0] !== Tag.sequence) throw invalidKey(NOT_A_CERTIFICATE);
  const outer = firstElement(bytes);
  const parts = childrenOf(outer);
  refuseOthers(parts);
  if (parts.length !== 3 || parts[2]?.tag !== Tag.bitString) throw invalidKey(NOT_A_CERTIFICATE);
  const fields = childrenOf(parts[0]);
  const [, , issuer, validity, subject, key] = fields.slice(fields[0]?.tag === VERSION_TAG ? 1 : 0);
  if (!issuer || !subject || !key || validity?.tag !== Tag.sequence) {
    throw invalidKey('this is a signing request or a revocation list, not a certificate');
  }
  const extensions = extensionsOf(fields.find(({ tag }) => tag === EXTENSIONS_TAG));
  return { der: outer.whole, issuer, validity, subject, extensions };
}

/** The TLS vectors, each after a length of two bytes, that fill `bytes`. */
function vectorsOf(bytes: Uint8Array): Uint8Array[] {
  const vectors: Uint8Array[] = [];
  for (let at = 0; at < bytes.length;) {
    const end = at + 2 + 256 * (bytes[at] ?? 0) + (bytes[at + 1] ?? 0);
    if (end > bytes.length) throw damaged();
    vectors.push(bytes.subarray(at + 2, end));
    at = end;
  }
  return vectors;
}

function parseSct(bytes: Uint8Array): Sct {
  if (bytes[0] !== 0 || bytes.length < SCT_HEAD_BYTES) return { bytes };
  const ms = Number(viewOf(bytes).getBigUint64(33));
  return { bytes, logId: bytes.subarray(1, 33), issued: new Date(Math.min(ms, MAX_DATE_MS)) };
}

/** The signed certificate timestamps that are embedded in it. */
export function sctsOf({ extensions }: Certificate): Sct[] {
  const value = extensions.get(SCT_LIST);
  if (!value) return [];
  return vectorsOf(contentOf(firstElement(value), Tag.octetString))
    .flatMap(vectorsOf)
    .map(parseSct);
}
