/** The manual shows these files as they are. e2e/package.spec.ts runs them. */
import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'utf8');
const list = (folder: string, ending: string) =>
  readdirSync(new URL(folder, import.meta.url), { recursive: true, encoding: 'utf8' }).filter(
    (name) => name.endsWith(ending),
  );

it.each(list('.', '.js'))('shows %s in the manual, word for word', (name) => {
  const manual = list('../docs', '.md').map((page) => read(`../docs/${page}`));
  expect(manual.some((page) => page.includes(`\`\`\`js\n${read(name)}\`\`\``))).toBe(true);
});
