import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { tokensOf } from '../../../lib/runtime/bm25/tokens.js';
import { SEEDED } from '../../support/questions.js';

test.each(['ascii', 'code'] as const)('a text has the same %s tokens wherever it stands', (kind) => {
  const text = fc.string({ unit: fc.constantFrom('a', 'B', '1', '_', '.', ' ', 'é', 'İ', 'Σ', '語', '😀') });

  const property = fc.property(text, text, (first, second) => {
    const tokens = tokensOf(`${first}\n${second}`, kind);

    expect(tokens).toEqual([...tokensOf(first, kind), ...tokensOf(second, kind)]);
    for (const token of tokens) expect(token).toMatch(/^[^\s_\p{Lu}]+$/u);
  });
  fc.assert(property, SEEDED);
});

test('an identifier gives its whole and its parts, in camel case as in snake case', () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{2,6}$/), { minLength: 2, maxLength: 4 });

  const property = fc.property(words, (parts) => {
    const camel = parts.join('_').replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());

    for (const name of [camel, parts.join('_'), parts.join('_').toUpperCase()]) {
      expect(tokensOf(name, 'code')).toEqual([parts.join(''), ...parts]);
    }
  });
  fc.assert(property, SEEDED);
});
