/** The operator's page. */
import type { Page } from '@playwright/test';
import { named } from './support/datasets.ts';
import { startServer } from './support/server.ts';
import { expect, test } from './support/test.ts';

const TOKEN = 'a-token-for-tests';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel('Token').fill(token);
  await button(page, 'Sign in').click();
}

test.use({ requestsFail: true });

test('an operator edits and deletes a record, and a lookup follows', async ({ visitor, wire }) => {
  const { page, result, alert } = visitor;
  const value = page.getByLabel('Value');
  const server = await startServer(named('notes', 'parts'), { token: TOKEN });
  try {
    await page.goto(`${wire.url}#/operator`);
    await signIn(page, TOKEN);
    await expect(alert).toContainText('This server is read-only');
    await expect(page.getByRole('main')).toContainText('export BLINDFETCH_ADMIN_TOKEN=');

    wire.target = server.url;
    await page.reload();
    await signIn(page, 'a-guess');
    await expect(alert).toContainText('That token is wrong');
    await signIn(page, TOKEN);

    await page.getByLabel('Key', { exact: true }).fill('fresh');
    await page.getByLabel('Read it as JSON').check();
    await value.fill('{ "mood": ');
    await button(page, 'Save').click();
    await expect(alert).toContainText('Nothing was changed');
    await value.fill('{ "mood": "bright" }');
    await button(page, 'Save').click();
    await expect(page.getByText('Added in epoch 2')).toBeVisible();
    await expect(result).toContainText('bright');
    await visitor.inspect('operator');

    await page.getByLabel('Dataset').selectOption('parts');
    await page.getByLabel('Key', { exact: true }).fill('B-12');
    await button(page, 'Load').click();
    await expect(value).toHaveValue(/Brass bolt/);
    await value.fill((await value.inputValue()).replace('Brass', 'Steel'));
    await button(page, 'Save').click();
    await expect(result.getByRole('definition').filter({ hasText: 'bolt' })).toHaveText(
      'Steel bolt',
    );

    page.once('dialog', (dialog) => void dialog.accept());
    await button(page, 'Delete').click();
    await expect(page.getByText('Deleted in epoch 3. The dataset has 1 record.')).toBeVisible();
    await visitor.sees('No record with this key');

    const withToken = wire.exchanges.filter(({ path, headers, body }) =>
      (path + JSON.stringify(headers) + body.toString('latin1')).includes(TOKEN),
    );
    expect(new Set(withToken.map(({ path }) => path.split('/').at(-1)))).toEqual(
      new Set(['admin', 'records']),
    );
    expect(await page.context().storageState({ indexedDB: true })).toEqual({
      cookies: [],
      origins: [],
    });
    await page.reload();
    await expect(page.getByLabel('Token')).toBeEmpty();
  } finally {
    await server.stop();
  }
});
