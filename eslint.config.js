import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const TESTS = ['**/*.test.{ts,tsx}', '**/test/**/*.{ts,tsx}', 'e2e/**/*.{ts,tsx}'];
const FOLDERS = ['wasm-core', 'protocol', 'client', 'server', 'web', 'e2e', 'bench', 'scripts'];

/** Lets the source in `files` import, of the top-level folders, only those in `allowed`. */
function mayImport(files, allowed) {
  const others = FOLDERS.filter((folder) => !allowed.includes(folder));
  const restriction = {
    regex: `^(\\.\\./)+(${others.join('|')})/`,
    message: `This layer may import only from: ${allowed.join(', ')}.`,
  };
  return {
    files,
    ignores: TESTS,
    rules: { 'no-restricted-imports': ['error', { patterns: [restriction] }] },
  };
}

export default defineConfig(
  globalIgnores(['.cache/', 'build/', 'data/', 'dist/', 'playwright-report/', 'test-results/']),
  js.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: { globals: globals.node },
  },
  {
    files: ['examples/browser/*.js'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: TESTS,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: { project: 'tsconfig.json', tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      '@typescript-eslint/restrict-template-expressions': [
        'error',
        {
          allowAny: false,
          allowBoolean: false,
          allowNullish: false,
          allowNumber: true,
          allowRegExp: false,
        },
      ],
    },
  },
  {
    files: TESTS,
    extends: [tseslint.configs.recommended],
  },
  {
    files: ['web/**/*.{ts,tsx}'],
    extends: [reactHooks.configs.flat.recommended],
  },
  mayImport(['protocol/**/*.ts'], ['protocol']),
  mayImport(['client/**/*.ts'], ['client', 'protocol']),
  mayImport(['server/**/*.ts'], ['server', 'protocol']),
  mayImport(
    ['server/{cli,proxy}/**/*.ts', 'server/**/self-test.ts'],
    ['server', 'protocol', 'client'],
  ),
  mayImport(['web/**/*.{ts,tsx}', 'vite.config.ts'], ['web', 'client', 'protocol']),
);
