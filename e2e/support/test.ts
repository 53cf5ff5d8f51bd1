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
import { named } from './datasets.ts';
import type { Fixture } from './fixtures.ts';
import { RecordingProxy } from './proxy.ts';
import { type Server, type ServerOptions, startServer } from './server.ts';
import { closeAndKeepVideo, videoOptions } from './videos.ts';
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

const USUAL_SITE: Site = { fixtures: named('notes', 'notes-simple', 'notes-packed', 'parts') };

/** A worker's servers. The usual site's lasts; another's ends when a test needs a third. */
type Host = Map<Site, Server>;

export const test = base.extend<Fixtures, { host: Host }>({
  host: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
    async ({}, use) => {
      const host: Host = new Map();
      await use(host);
      for (const server of host.values()) await server.stop();
    },
    { scope: 'worker' },
  ],

  site: USUAL_SITE,

  server: [
    async ({ host, site }, use) => {
      for (const [other, server] of host) {
        if (other !== site && other !== USUAL_SITE && host.delete(other)) await server.stop();
      }
      const server = host.get(site) ?? (await startServer(site.fixtures, site.options));
      host.set(site, server);
      await use(server);
    },
    { timeout: 180_000 },
  ],

  async wire({ server }, use) {
    const wire = await RecordingProxy.start(server.url);
    await use(wire);
    await wire.stop();
  },

  requestsFail: [false, { option: true }],

  async newVisitor({ browser, wire, requestsFail }, use, { title }) {
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async () => {
      const context = await browser.newContext({ recordVideo: videoOptions() });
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
    for (const [i, context] of contexts.entries()) await closeAndKeepVideo(context, title, i);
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
