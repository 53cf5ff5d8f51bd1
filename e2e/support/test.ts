/**
 * Every test reaches the real server through a recording proxy, and fails on a page's faults.
 *
 *     const test = testWith([{ name: 'things', file: 'things.csv', content, flags: [] }]);
 *
 *     test('a thing is found', async ({ visitor, wire }) => {
 *       await visitor.open('things');
 *       await expectSameTraffic(visitor, wire, [
 *         ['spanner', 'In stock'], // Types the key, and waits for the text.
 *         ['sprocket', async () => { ... }], // Or does anything else.
 *       ]);
 *       await visitor.inspect('things');
 *     });
 */
import { test as base, type BrowserContext, expect } from '@playwright/test';
import { FIXTURES } from './datasets.ts';
import type { Fixture } from './fixtures.ts';
import { RecordingProxy } from './proxy.ts';
import { type Server, type ServerOptions, startServer } from './server.ts';
import { Visitor } from './visitor.ts';

interface Site {
  fixtures: Fixture[];
  options?: ServerOptions;
}

interface Fixtures {
  site: Site;
  server: Server;
  /** The proxy between browser and server. */
  wire: RecordingProxy;
  /** Whether the test provokes failed requests, which Chromium reports on the console. */
  requestsFail: boolean;
  /** Opens a fresh browser context, with an empty cache. */
  newVisitor: () => Promise<Visitor>;
  visitor: Visitor;
}

function reportPolicyViolations(): void {
  addEventListener('securitypolicyviolation', (event) => {
    console.error(`The security policy blocked ${event.blockedURI}`);
  });
}

/** A worker's one server, which lasts until a test needs another site. */
interface Host {
  site?: Site;
  server?: Server;
}

export const test = base.extend<Fixtures, { host: Host }>({
  host: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
    async ({}, use) => {
      const host: Host = {};
      await use(host);
      await host.server?.stop();
    },
    { scope: 'worker' },
  ],

  site: { fixtures: FIXTURES },

  server: [
    async ({ host, site }, use) => {
      if (!host.server || host.site !== site) {
        await host.server?.stop();
        host.server = await startServer(site.fixtures, site.options);
        host.site = site;
      }
      await use(host.server);
    },
    { timeout: 180_000 },
  ],

  async wire({ server }, use) {
    const wire = await RecordingProxy.start(server.url);
    await use(wire);
    await wire.stop();
  },

  requestsFail: [false, { option: true }],

  async newVisitor({ browser, wire, requestsFail }, use) {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async () => {
      const context = await browser.newContext();
      contexts.push(context);
      await context.addInitScript(reportPolicyViolations);
      context.on('weberror', (error) => faults.push(String(error.error())));
      context.on('console', (message) => {
        const provoked = requestsFail && message.text().startsWith('Failed to load resource');
        if (!provoked) faults.push(`console: ${message.text()}`);
      });
      context.on('request', (request) => {
        const own = request.url().startsWith(wire.url) || request.url().startsWith('blob:');
        if (!own) faults.push(`foreign request: ${request.url()}`);
      });
      return new Visitor(await context.newPage(), () => wire.url);
    });
    for (const context of contexts) await context.close();
    expect(faults).toEqual([]);
  },

  async visitor({ newVisitor }, use) {
    await use(await newVisitor());
  },
});

/** Tests whose server has these datasets alone. */
export function testWith(fixtures: Fixture[], options?: ServerOptions): typeof test {
  return test.extend({ site: { fixtures, options } });
}

export { expect };
export { type Fixture, flags } from './fixtures.ts';
export { expectSameTraffic } from './traffic.ts';
