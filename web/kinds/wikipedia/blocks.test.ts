import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseSections } from './blocks.ts';

it('nests lists, splits tables and numbers repeated headings', () => {
  const text = '== A ==\n* a\n*# b\n* c\n\n| H | I |\n| --- | --- |\n|  | tea |\n== A ==';
  const [opening, first, second] = parseSections(text, [[text.indexOf('tea'), 3]]);
  const item = (label: string, ...lists: unknown[]) => ({ run: [label], lists });
  expect(opening).toEqual({ blocks: [] });
  expect(first?.blocks).toEqual([
    {
      type: 'list',
      ordered: false,
      items: [item('a', { type: 'list', ordered: true, items: [item('b')] }), item('c')],
    },
    {
      type: 'table',
      head: [[['H'], ['I']]],
      body: [[[], [{ number: 0, label: 'tea', title: 'tea' }]]],
    },
  ]);
  expect(second?.heading).toEqual({ text: 'A', depth: 0, anchor: 'A 2' });
});

it('shows all of the text once, wherever the links claim to be', () => {
  const lines = fc.array(fc.stringMatching(/^[a-z][a-z ]*$/));
  const links = fc.array(fc.tuple(fc.nat(8), fc.nat(8)));
  fc.assert(
    fc.property(lines, links, (paragraphs, claimed) => {
      const shown = parseSections(paragraphs.join('\n\n'), claimed)[0]?.blocks.map((block) =>
        block.type === 'paragraph'
          ? block.run.map((piece) => (typeof piece === 'string' ? piece : piece.label)).join('')
          : block,
      );
      expect(shown).toEqual(paragraphs);
    }),
    { seed: 20_240_229 },
  );
});
