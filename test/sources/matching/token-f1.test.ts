import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { f1Profiles, tokenF1 } from '../../../lib/sources/matching/token-f1.js';
import { SEEDED } from '../../support/questions.js';

test.each([
  ['squad', 'The docs/a.md.', 'docsamd', 1],
  ['squad', 'año', 'ño', 0],
  ['squad', 'go go', 'go', 2 / 3],
  ['squad', 'blue', ['red', 'blue'], 1],
  ['squad', 'the', '', 1],
  ['kx', 'docs/a.md.', 'docs/a.md', 0],
  ['kx', 'It must be zod', 'zod', 1],
  ['kx', '', '', 0],
  ['ckg', 'go go', 'go', 1],
  ['ckg', 'The concept cell_wall', ['Cell', 'Wall'], 1],
  ['ckg', '', [], 1],
] as const)('%s scores %j against %j as %d', (profile, answer, truth, score) => {
  expect(tokenF1(answer, truth, profile)).toBeCloseTo(score);
});

test('every profile is symmetric and ignores the order of words', () => {
  const words = fc.array(fc.oneof(fc.constantFrom('the', 'zod', 'a.md', 'x_y'), fc.string()));

  fc.assert(
    fc.property(fc.constantFrom(...f1Profiles), words, words, (profile, a, b) => {
      expect(tokenF1(a.join(' '), b.join(' '), profile)).toBe(
        tokenF1(b.toReversed().join(' '), a.join(' '), profile),
      );
    }),
    SEEDED,
  );
});
