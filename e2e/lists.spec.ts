import { hash } from 'node:crypto';
import { sampleCertificate, sampleSct, toPem } from '../scripts/demo/sample-certificate.ts';
import { expect, expectSameTraffic, flags, testWith } from './support/test.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const [one, two] = [sampleSct('orchard.example', 1), sampleSct('orchard.example', 2)];
const logged = sampleCertificate('orchard.example', [one]);
const copycat = sampleCertificate(MARKUP, [one, two]);
const authority = sampleCertificate('Harbour Authority');

const test = testWith([
  {
    name: 'blocklist',
    file: 'links.csv',
    content: `url,why\nfreecoins.example,${MARKUP}\nhttps://hosting.example/mallory/,\n`,
    scheme: 'simple',
    flags: flags({ kind: 'blocklist', value: 'why', example: 'hosting.example/mallory/prize' }),
  },
  {
    name: 'certificates',
    file: 'set.pem',
    content: toPem(logged) + toPem(authority),
    flags: flags({
      kind: 'certificates',
      'false-positive-rate': '0.0001',
      example: logged.toString('base64'),
    }),
  },
]);

test('links are checked by all of their forms, and alike', async ({ visitor, wire }) => {
  await visitor.open('blocklist');
  const requests = await expectSameTraffic(visitor, wire, [
    ['hosting.example/caroline/', 'This link is not on the list'],
    ['HTTP://banking.example@Login.FREECOINS.example:8080/a/../%2562', `Reason given: ${MARKUP}`],
    ['1.2.3.4.5.hosting.example/mallory/b/c/d/e?winner', 'Listed as hosting.example/mallory/'],
  ]);
  expect(requests).toEqual(['POST /api/v1/datasets/blocklist/query']);

  await visitor.tryExample('hosting.example/mallory/prize');
  await visitor.result.getByText('The verdict covers 3 forms of it').click();
  await expect(visitor.result.getByRole('listitem')).toHaveText([
    'hosting.example/mallory/prize',
    'hosting.example/mallory/ Listed',
    'hosting.example/',
  ]);
  await expect(visitor.result.getByRole('link')).toHaveCount(0);
  await visitor.inspect('blocklist');

  await visitor.lookUp('javascript:alert(1)');
  await expect(visitor.alert).toContainText('names no site');
});

test('certificates and their SCTs are audited alike', async ({ visitor, wire }) => {
  const { page, result } = visitor;
  const choose = (buffer: Buffer) =>
    page.getByLabel('choose a file').setInputFiles({ name: 'it', mimeType: 'text/plain', buffer });
  const drop = async (text: string) => {
    const dataTransfer = await page.evaluateHandle((content) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], 'chain.pem'));
      return transfer;
    }, text);
    await page.getByRole('main').dispatchEvent('drop', { dataTransfer });
  };
  const paste = async (text: string) => {
    await page.getByLabel('Or paste one').fill(text);
    await page.getByRole('button', { name: 'Check', exact: true }).click();
  };
  const shows = (text: string) => expect(result).toContainText(text);
  const unknown = hash('sha256', 'unknown');

  await visitor.open('certificates');
  await expect(page.getByRole('heading', { name: 'False positives: 1 in 10,000' })).toBeVisible();
  await expectSameTraffic(visitor, wire, [
    ['orchard', () => choose(logged).then(() => visitor.sees('Probably in the set'))],
    [unknown, () => paste(unknown).then(() => visitor.sees('Not in the set'))],
    ['onerror', () => drop(toPem(copycat) + toPem(authority)).then(() => shows(MARKUP))],
  ]);
  await visitor.sees('Not in the set');
  await expect(result.getByRole('row')).toHaveText([
    /Verdict/,
    /Probably there$/,
    /Not in the set$/,
  ]);
  await visitor.inspect('certificates');

  await page.getByLabel('Which of the 2 certificates').selectOption('Harbour Authority');
  await shows('It holds no signed certificate timestamps');
  await visitor.tryExample('orchard.example');
  await shows('wrongly finds up to 1 in 10,000');

  const sent = wire.exchanges.length;
  await choose(Buffer.from(toPem(logged).replaceAll('CERTIFICATE', 'PRIVATE KEY')));
  await expect(visitor.alert).toContainText('private key');
  expect(wire.exchanges).toHaveLength(sent);
});
