import { expect, test } from '@jest/globals';
import { scoreRubrics, type Level } from '../../../../lib/sources/tasks/rubrics/score.js';

function score(...rubrics: [weight: number, verdict: Level, hardFailAt?: Level][]) {
  return scoreRubrics(
    rubrics.map(([weight, verdict, hardFailAt = 'FAIL'], index) => ({
      name: `r${index}`,
      weight,
      verdict,
      hardFailAt,
    })),
  );
}

test.each([
  [0, 1, 'PASS'],
  [0.3, 0.85, 'PASS'],
  [0.31, 0.85, 'PASS'],
  [0.312, 0.84, 'WARN'],
  [0.7, 0.65, 'WARN'],
  [0.71, 0.65, 'WARN'],
  [0.712, 0.64, 'FAIL'],
  [1, 0.5, 'FAIL'],
])('a WARN on %f of the weight scores %f, a %s', (weight, weightedScore, verdict) => {
  expect(score([1 - weight, 'PASS'], [weight, 'WARN'])).toEqual({ weightedScore, verdict, hardFails: [] });
});

test('a half rounds up, though floating point puts it just below', () => {
  expect(score([0.3, 'WARN'], [0.45, 'PASS'], [0.25, 'WARN']).weightedScore).toBe(0.73);
  expect(score([0.15, 'PASS'], [0.85, 'WARN']).weightedScore).toBe(0.58);
});

test('a FAIL on the lightest rubric fails the task whatever its score', () => {
  expect(score([0.95, 'PASS'], [0.05, 'FAIL'])).toEqual({
    weightedScore: 0.95,
    verdict: 'FAIL',
    hardFails: ['r1'],
  });
});

test.each<[Level, Level]>([
  ['PASS', 'PASS'],
  ['WARN', 'FAIL'],
  ['FAIL', 'FAIL'],
])('a %s on a rubric that fails hard at WARN makes the task a %s', (given, verdict) => {
  expect(score([0.95, 'PASS'], [0.05, given, 'WARN']).verdict).toBe(verdict);
});

test('weights that sum to a little over 1 never score over 1', () => {
  expect(score([0.51, 'PASS'], [0.5, 'PASS']).weightedScore).toBe(1);
});
