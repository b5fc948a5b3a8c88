import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { AnswerText, folded } from '../../../lib/sources/matching/answer-text.js';
import { compileMatcher } from '../../../lib/sources/matching/matchers.js';
import type { Matcher } from '../../../lib/sources/matching/question-key.js';
import { SEEDED } from '../../support/questions.js';

const matches = (matcher: Matcher, answer: string) => compileMatcher(matcher)(new AnswerText(answer));

describe('path', () => {
  test.each([
    'bin/install.sh',
    'It is in `./bin/install.sh`.',
    '"/bin/install.sh"',
    '/home/me/repo/bin/install.sh:12',
    'bin\\install.sh',
    '**bin/install.sh**, near the top',
    '[the script](bin/install.sh#L4)',
    'well...bin/install.sh - the installer',
  ])('is found in %j', (answer) => {
    expect(matches({ type: 'path', value: 'bin/install.sh' }, answer)).toBe(true);
  });

  test.each([
    'uninstall.sh',
    'install.sh.bak',
    'pre-install.sh',
    '.install.sh',
    'install.shx',
    'installxsh',
    'éinstall.sh',
  ])('is not satisfied by %j', (answer) => {
    expect(matches({ type: 'path', value: 'install.sh' }, answer)).toBe(false);
  });

  test('may hold spaces, accents and brackets', () => {
    const value = 'mes pages/[id]/été.tsx';
    expect(matches({ type: 'path', value }, `See ${value}.`)).toBe(true);
  });
});

test('literals ignore case, emphasis, dashes and line wraps', () => {
  expect(matches({ type: 'any-of', value: ['no', 'Fail-Closed'] }, 'It is **fail**\u2011\n closed')).toBe(
    true,
  );
  expect(matches({ type: 'all-of', value: ['read only', 'mount'] }, 'a read-only mount')).toBe(true);
  expect(matches({ type: 'all-of', value: ['read only', 'mount'] }, 'a read-only disk')).toBe(false);
});

test.each([
  ['3851', 'port `3851`.', true],
  ['3851', 'port 38510', false],
  ['parse', 'call PARSE()', true],
  ['parse', 'call parse_all', false],
  ['--force', 'pass --force', true],
  ['a.b', 'axb', false],
])('symbol %j in %j is %j', (value, answer, expected) => {
  expect(matches({ type: 'symbol', value }, answer)).toBe(expected);
});

test('a pattern ignores case unless it has flags of its own', () => {
  expect(matches({ type: 'regex', value: 'post /api' }, '`POST` /api')).toBe(true);
  expect(matches({ type: 'regex', value: 'post /api', flags: '' }, 'POST /api')).toBe(false);
});

test('near agrees with trying every pair of matches', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', '.', '.', '.', '.'), maxLength: 40 });

  fc.assert(
    fc.property(text, fc.nat(6), (answer, within) => {
      const expected = new RegExp(`a.{0,${within}}b|b.{0,${within}}a`).test(answer);
      expect(matches({ type: 'near', value: ['a', 'b'], within }, answer)).toBe(expected);
    }),
    SEEDED,
  );
});

test('any literal matches an answer that gives it, whatever its characters', () => {
  const literal = fc.string({ unit: 'grapheme-composite' }).filter((text) => folded(text).trim() !== '');

  fc.assert(
    fc.property(literal, (value) => {
      expect(matches({ type: 'symbol', value }, `It is ${value} here`)).toBe(true);
      expect(matches({ type: 'any-of', value: [value] }, `It is ${value} here`)).toBe(true);
    }),
    SEEDED,
  );
});
