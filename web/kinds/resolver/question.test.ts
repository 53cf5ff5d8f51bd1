import { expect, it } from 'vitest';
import { readQuestion } from './question.ts';

it.each([
  [' shop.test ', 'shop.test', undefined],
  ['mx', 'mx', undefined],
  ['shop.test mx', 'shop.test', 'MX'],
  ['dig +short LOC shop.test', 'shop.test', 'LOC'],
  ['shop.test. IN TYPE65280', 'shop.test.', 'TYPE65280'],
  ['two words', 'two words', undefined],
  ['dig -x 192.0.2.1', '1.2.0.192.in-addr.arpa', undefined],
  ['2001:DB8::a1', `1.a.${'0.'.repeat(22)}8.b.d.0.1.0.0.2.ip6.arpa`, undefined],
])('reads %s', (text, name, type) => {
  expect(readQuestion(text)).toEqual({ name, type });
});
