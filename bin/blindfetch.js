#!/usr/bin/env node
import { existsSync } from 'node:fs';

const main = new URL('../dist/server/cli/main.js', import.meta.url);
if (existsSync(main)) {
  await import(main.href);
} else {
  console.error('blindfetch: not built yet. Run `npm run build` first.');
  process.exitCode = 2;
}
