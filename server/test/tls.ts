import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { connect } from 'node:tls';
import { onTestFinished } from 'vitest';
import type { TlsFiles } from '../http/tls.ts';

/** Writes a new self-signed certificate for 127.0.0.1. */
export function certify(folder: string): TlsFiles {
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1';
  const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  const words = [...`${request} ${subject}`.split(' '), '-out', cert, '-keyout', key];
  execFileSync('openssl', words, { stdio: 'ignore' });
  return { cert, key };
}

/** A plain URL that leads to a TLS port, and trusts `cert` alone: `fetch` cannot be told to. */
export async function tunnel(port: number, cert: string): Promise<string> {
  const ca = readFileSync(cert);
  const server = createServer((plain) => {
    pipeline(plain, connect({ host: '127.0.0.1', port, ca }), plain, () => undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
