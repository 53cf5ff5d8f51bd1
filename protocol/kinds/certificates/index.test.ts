import { generateKeyPairSync, hash, X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sampleCertificate, sampleSct, toPem } from '../../../scripts/demo/sample-certificate.ts';
import { hasCode } from '../../errors.ts';
import { describeCertificate } from './describe.ts';
import { certificateKeys, hashesOf } from './index.ts';
import { readCertificates, textOfFile } from './text.ts';
import { parseCertificate } from './x509.ts';

const scts = [1, 2].map((log) => sampleSct('a.example', log));
const der = sampleCertificate('a.example', scts);
const own = hash('sha256', der);
const spell = (input: string): string => certificateKeys.normalise(input, {});

const pair = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const privatePem = String(pair.privateKey.export({ type: 'pkcs8', format: 'pem' }));

it('reads every root certificate as OpenSSL does', () => {
  for (const pem of rootCertificates) {
    const theirs = new X509Certificate(pem);
    const { subject, notBefore, notAfter } = describeCertificate(readCertificates(pem)[0]);
    expect(spell(pem)).toBe(spell(theirs.fingerprint256));
    expect(theirs.subject.replaceAll('\\', '')).toContain(`=${subject}`);
    expect([notBefore, notAfter]).toEqual([new Date(theirs.validFrom), new Date(theirs.validTo)]);
  }
});

it('knows a certificate in any wrapping, and a hash in any spelling', () => {
  const pem = toPem(der);
  const colons = new X509Certificate(der).fingerprint256;
  for (const input of [
    pem.replaceAll('\n', '\r\n'),
    pem.replaceAll('\n', ' '),
    JSON.stringify(pem),
    `Subject: a\n${privatePem}${pem}${rootCertificates[0]}`,
    textOfFile(der),
    textOfFile(Buffer.from(`\ufeff${pem}`, 'utf16le')),
    ` ${own.toUpperCase()}\n`,
    `sha256 Fingerprint=${colons}`,
    colons.replaceAll(':', ' '),
    hash('sha256', der, 'base64'),
  ]) {
    expect(spell(input)).toBe(own);
  }
  expect(hashesOf(parseCertificate(der))).toEqual([der, ...scts].map((it) => hash('sha256', it)));
});

it.each([
  [privatePem, 'private key'],
  [textOfFile(pair.privateKey.export({ type: 'pkcs8', format: 'der' })), 'private key'],
  [String(pair.publicKey.export({ type: 'spki', format: 'pem' })), 'public key'],
  [toPem(der).replaceAll('CERTIFICATE', 'PKCS7'), 'bundle'],
  [toPem(der.subarray(0, -9)), 'cut short'],
  [hash('sha1', der), 'SHA-1'],
  [own.slice(1), '63 digits'],
  ['a.example', 'not a certificate'],
])('refuses faulty input %#', (input, cause) => {
  expect(() => spell(input)).toThrow(cause);
});

it('reads a changed certificate or names the fault', () => {
  fc.assert(
    fc.property(fc.nat(der.length - 1), fc.nat(255), (at, byte) => {
      const changed = Buffer.from(der).fill(byte, at, at + 1);
      try {
        const certificate = parseCertificate(changed);
        describeCertificate(certificate);
        const [first] = certificateKeys.fanout!.expand(changed.toString('base64'), {}).keys;
        return (first === own) === changed.equals(der);
      } catch (error) {
        return hasCode(error, 'INVALID_KEY');
      }
    }),
    { seed: 20_240_229, numRuns: 500 },
  );
});

it('reports SCTs past the fifth as not checked', () => {
  const many = sampleCertificate(
    'a.example',
    [1, 2, 3, 4, 5, 6].map((log) => sampleSct('a', log)),
  );
  const { keys, combine } = certificateKeys.fanout!.expand(toPem(many), {});
  expect(keys).toHaveLength(6);
  expect(combine(new Map([[keys[2]!, 1]]))).toMatchObject({
    scts: [false, true, false, false, false, null].map((found) => ({ found })),
  });
});
