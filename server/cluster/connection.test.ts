import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { expect, test } from 'vitest';
import { Site } from '../test/site.ts';
import { certify } from '../test/tls.ts';
import { Cluster } from './cluster.ts';
import type { NatsOptions } from './connection.ts';
import { Rig } from './test/rig.ts';

async function outcome(options: NatsOptions): Promise<string> {
  try {
    await (await Cluster.connect(options, () => undefined)).leave();
    return 'joined';
  } catch (error) {
    return (error as Error).message;
  }
}

test('TLS with a client certificate, and a password that no message repeats', async () => {
  const { cert, key } = certify(new Site().folder);
  const tls = `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true }`;
  const rig = await Rig.start({
    config: `${tls}\nauthorization { user: ann, password: "s@cret" }`,
  });
  const url = rig.nats.url.replace('nats://', 'tls://');
  const right = { url, ca: cert, cert, key, user: 'ann', password: 's@cret' };
  const inUrl = (secret: string) => url.replace('//', `//ann:${secret}@`);
  expect(await outcome(right)).toBe('joined');
  expect(await outcome({ ...right, password: '', url: inUrl('s%40cret') })).toBe('joined');
  const refusal = await outcome({ ...right, url: inUrl('guess') });
  expect(refusal).toMatch(/^Cannot connect to NATS at 127.0.0.1:\d+: .*Authorization/);
  expect(refusal).not.toContain('guess');
  expect(await outcome({ ...right, ca: undefined })).toMatch(/self-signed/);
  expect(await outcome({ ...right, key: undefined })).toMatch(/together/);
  expect(await outcome({ ...right, ca: 'nowhere.pem' })).toMatch(/--nats-ca cannot be read/);
  expect(await outcome({ url: 'http://127.0.0.1' })).toMatch(/--nats takes URLs/);
  expect(await outcome({ ...right, cluster: 'a.b' })).toMatch(/--cluster takes/);
});

/** A claim of NATS's decentralised authentication. */
function claim(issuer: nkeys.KeyPair, subject: nkeys.KeyPair, nats: object): string {
  const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const body = {
    iss: issuer.getPublicKey(),
    sub: subject.getPublicKey(),
    iat: 1,
    nats: { ...nats, version: 2 },
  };
  const signed = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(body)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

test("a user's credentials file", async () => {
  const [operator, user] = [nkeys.createOperator(), nkeys.createUser()];
  const [account, system] = [nkeys.createAccount(), nkeys.createAccount()];
  const free = { subs: -1, data: -1, payload: -1 };
  const limits = { ...free, conn: -1, disk_storage: -1, streams: -1 };
  const accounts = {
    [account.getPublicKey()]: claim(operator, account, { type: 'account', limits }),
    [system.getPublicKey()]: claim(operator, system, { type: 'account' }),
  };
  const rig = await Rig.start({
    config: `operator: "${claim(operator, operator, { type: 'operator' })}"
      system_account: ${system.getPublicKey()}
      resolver: MEMORY
      resolver_preload: ${JSON.stringify(accounts)}`,
  });
  const block = (name: string, text: string) =>
    `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
  const creds = join(new Site().folder, 'user.creds');
  const jwt = block('NATS USER JWT', claim(account, user, { type: 'user', ...free }));
  writeFileSync(creds, jwt + block('USER NKEY SEED', Buffer.from(user.getSeed()).toString()));
  expect(await outcome({ ...rig.nats, creds })).toBe('joined');
  expect(await outcome(rig.nats)).toMatch(/Authorization/);
});
