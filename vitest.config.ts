import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const exclude = ['**/node_modules/**', '{.cache,build,data,dist,e2e}/**'];

/** A mock reaches only the modules that load after it, so these files get a process each. */
const mocking = ['client', 'protocol', 'scripts', 'server', 'web']
  .flatMap((folder) =>
    readdirSync(`${import.meta.dirname}/${folder}`, { recursive: true, encoding: 'utf8' }).map(
      (file) => `${folder}/${file}`,
    ),
  )
  .filter((file) => /\.test\.tsx?$/.test(file))
  .filter((file) =>
    /\bvi\.(do)?mock\(/i.test(readFileSync(`${import.meta.dirname}/${file}`, 'utf8')),
  );

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    globalSetup: 'server/test/run-folder.ts',
    // Large buffers set off many collections, which cost least when done in one go.
    execArgv: [
      '--single-threaded-gc',
      '--no-incremental-marking',
      '--min-semi-space-size=64',
      '--max-semi-space-size=64',
    ],
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ['**/*.test.{ts,tsx}'],
          exclude: [...exclude, ...mocking],
          isolate: false,
          setupFiles: ['server/test/tidy-up.ts'],
        },
      },
      { extends: true, test: { name: 'mocking', include: mocking } },
    ],
  },
});
