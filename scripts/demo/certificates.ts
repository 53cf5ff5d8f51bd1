import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import { sampleCertificate, sampleSct, toPem } from './sample-certificate.ts';
import type { Demo } from './types.ts';

const SCTS = [1, 2, 3].map((log) => sampleSct('shop.example', log));
const LOGGED = sampleCertificate('shop.example', SCTS);
const UNLOGGED = sampleCertificate(
  'unlogged.example',
  [1, 2].map((log) => sampleSct('unlogged.example', log)),
);

const roots = rootCertificates.map((pem) => new X509Certificate(pem));
const familiar = roots.filter(({ subject }) => subject.endsWith('CN=ISRG Root X2'));

export const certificates: Demo = {
  name: 'certificates',
  schemes: ['packed', 'double'],
  parts: [
    {
      file: 'certificates-roots.pem',
      make: () => Promise.resolve(roots.map(({ raw }) => toPem(raw)).join('')),
      source: "Mozilla's root certificates, as Node.js ships them",
      licence: 'root certificates MPL-2.0',
      description: `The ${roots.length} root certificates that Node.js trusts. No site's own certificate is among them.`,
      examples: familiar.map(({ raw }) => raw.toString('base64')),
    },
    {
      file: 'certificates-sample.pem',
      make: () => Promise.resolve(toPem(LOGGED)),
      source: 'a sample made by Blindfetch',
      description: 'Roots hold no SCTs, so one made-up certificate adds three made-up ones.',
      examples: [LOGGED, UNLOGGED].map((certificate) => certificate.toString('base64')),
    },
  ],
};
