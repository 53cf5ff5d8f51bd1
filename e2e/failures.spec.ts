/** Slow, damaged and missing replies. */
import { createHash } from 'node:crypto';
import { connect } from '../client/index.ts';
import { named } from './support/datasets.ts';
import { bareReply } from './support/proxy.ts';
import { startServer } from './support/server.ts';
import { expect, test } from './support/test.ts';

const CHECKSUM_BYTES = 16;

/** Inverts all but the ends of a reply, which hold its envelope. */
function scramble(reply: Buffer): Buffer {
  return Buffer.from(reply.map((byte, i) => (i > 100 && i < reply.length - 100 ? ~byte : byte)));
}

/** Gives a message a valid checksum, as a dishonest server can. */
function reseal(message: Buffer): Buffer {
  const content = message.subarray(0, -CHECKSUM_BYTES);
  const checksum = createHash('sha256').update(content).digest().subarray(0, CHECKSUM_BYTES);
  return Buffer.concat([content, checksum]);
}

const DAMAGE: [name: string, damage: (reply: Buffer) => Buffer, cause: string][] = [
  ['scrambled', scramble, 'damaged on the way'],
  ['truncated', (reply) => reply.subarray(0, -1), 'but needs'],
  ['forged', (reply) => reseal(scramble(reply)), 'a row does not match'],
];

for (const [name, damage, cause] of DAMAGE) {
  test(`a ${name} reply is corrupt, and sets off no request`, async ({ visitor, wire }) => {
    wire.tamper = (path, reply) =>
      path.endsWith('/query') ? bareReply(200, damage(reply.body)) : reply;
    await visitor.open('notes');
    await visitor.lookUp('greeting');
    await visitor.sees('The reply is corrupt');
    await expect(visitor.alert).toContainText(cause);
    await expect(visitor.alert.getByRole('button')).toHaveCount(0);
    await visitor.linger();
    expect(wire.exchanges.at(-1)?.path).toMatch(/\/query$/);

    wire.tamper = (_path, reply) => reply;
    await visitor.lookUp('greeting');
    await expect(visitor.result).toContainText('Good morning');
    expect(wire.posts).toEqual(['keys 201', 'query 200', 'query 200']);
  });
}

test('each wait shows its step', async ({ visitor, wire }) => {
  const releaseKeys = wire.hold('/keys');
  const releaseQuery = wire.hold('/query');
  await visitor.open('notes');
  await visitor.lookUp('greeting');
  const upload = visitor.result.getByRole('progressbar', { name: /uploading/ });
  await expect(upload).toHaveAttribute('value', '1');
  releaseKeys();
  await expect(visitor.result.getByRole('progressbar', { name: /Looking it up/ })).toBeVisible();
  releaseQuery();
  await visitor.sees('greeting');
  await expect(visitor.result.getByRole('progressbar')).toHaveCount(0);
});

test('a browser that cannot compile the module is told so at once', async ({ visitor, wire }) => {
  // A module whose one function type returns an unknown type, as v128 is to a browser without SIMD.
  const module = Buffer.from('0061736d01000000' + '01050160000100', 'hex');
  wire.tamper = (path, reply) => (path.endsWith('.wasm') ? bareReply(200, module) : reply);
  await visitor.open('notes');
  await visitor.sees('This browser cannot make private lookups here');
  await expect(visitor.alert).toContainText('WebAssembly with SIMD');
});

test.describe('where requests fail', () => {
  test.use({ requestsFail: true });

  test('evicted keys are uploaded again', async ({ visitor, wire }) => {
    const cacheMiB = 16;
    const server = await startServer(named('notes'), {
      flags: ['--key-cache', String(cacheMiB)],
    });
    try {
      wire.target = server.url;
      await visitor.open('notes');
      await visitor.lookUp('greeting');
      await visitor.sees('greeting');

      for (let uploaded = 0; uploaded < cacheMiB * 2 ** 20;) {
        const other = await connect(server.url, 'notes');
        await other.get('greeting', { onCost: ({ keyBytes }) => (uploaded += keyBytes) });
        await other.close();
      }

      await visitor.lookUp('blank');
      await visitor.sees('blank');
      expect(wire.posts).toEqual(['keys 201', 'query 200', 'query 409', 'keys 201', 'query 200']);
    } finally {
      await server.stop();
    }
  });

  for (const [step, path] of [
    ['listing datasets', /\/datasets$/],
    ['loading the worker', /\/worker[^/]*\.js$/],
    ['uploading keys', /\/keys$/],
    ['querying', /\/query$/],
  ] as const) {
    test(`a server that is down while ${step} can be tried again`, async ({ visitor, wire }) => {
      wire.tamper = (asked, reply) => (path.test(asked) ? undefined : reply);
      await visitor.open('notes?key=greeting');
      await expect(visitor.alert).toContainText('The server cannot be reached');
      wire.tamper = (_path, reply) => reply;
      await visitor.alert.getByRole('button', { name: 'Try again' }).click();
      await expect(visitor.result).toContainText('Good morning');
    });
  }

  test('a proxy that refuses the upload is named', async ({ visitor, wire }) => {
    wire.tamper = (path, reply) => (path.endsWith('/keys') ? bareReply(413) : reply);
    await visitor.open('notes?key=greeting');
    await expect(visitor.alert).toContainText(/proxy .* refused an upload of [\d.]+ [KM]iB/);
  });
});
