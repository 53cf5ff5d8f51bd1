/** Every test reaches the real server through a recording proxy, and fails on a page's faults. */
import { test as base, type BrowserContext, expect } from '@playwright/test';
import { RecordingProxy } from './proxy.ts';
import { type Server, startServer } from './server.ts';
import { Visitor } from './visitor.ts';

interface Fixtures {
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

export const test = base.extend<Fixtures, { server: Server }>({
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
    async ({}, use) => {
      const server = await startServer();
      await use(server);
      await server.stop();
    },
    { scope: 'worker' },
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
        if (!request.url().startsWith(wire.url)) faults.push(`foreign request: ${request.url()}`);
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

export { expect };
