import { defineConfig } from '@playwright/test';
import { findChromium } from './e2e/support/browsers.ts';

/** `npm run demo` records the journeys, at a pace that a viewer can follow. */
const DEMO = Boolean(process.env.VIDEOS);

export default defineConfig({
  testDir: 'e2e',
  testMatch: DEMO ? ['*.spec.ts', '*.demo.ts'] : '*.spec.ts',
  globalSetup: './server/test/run-folder.ts',
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: DEMO ? 300_000 : 120_000,
  expect: { timeout: 15_000 },
  use: {
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findChromium(),
      slowMo: DEMO ? 250 : 0,
      args: [
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-gpu',
        '--disable-quic',
        '--disable-sync',
        '--no-first-run',
      ],
    },
  },
});
