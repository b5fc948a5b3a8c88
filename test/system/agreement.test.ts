import { expect, test } from '@jest/globals';
import { tryAnswer, tryFile, type Labelled } from '../../bench/labelled-answers.js';
import { packagePath } from '../../lib/base/package-paths.js';

// All are model-labelled. The writers of `hard.jsonl` and `varied.jsonl` knew the graders, and aimed at weak points.
test.each([
  ['seen.jsonl', 1200, 0.99],
  ['unseen.jsonl', 600, 0.95],
  ['hard.jsonl', 450, 0.95],
  ['varied.jsonl', 550, 0.89],
])('the graders agree with the labels of %s', (file, fewest, floor) => {
  const trials = tryFile(packagePath('test', 'fixtures', 'labelled-answers', file));

  expect(trials.length).toBeGreaterThan(fewest);
  expect(trials.filter(({ agrees }) => agrees).length / trials.length).toBeGreaterThanOrEqual(floor);
});

test.each<[Labelled['kind'], Labelled['expected'], string]>([
  ['value', 'strict', 'is strict or `x` "'],
  ['number', '7', '1 one (2*'],
  ['list', ['a.ts', 'c.ts'], '- a.ts, b.ts\n'],
  ['chain', ['a.ts', 'b.ts', 'c.ts'], 'a.ts → '],
  ['text', 'a a a b', 'a '],
  ['abstain', null, 'the mode is 5, if not, '],
])('a %s answer of 5 MB that repeats itself takes little time, and is marked', (kind, expected, piece) => {
  const answer = piece.repeat(5e6 / piece.length);
  const before = process.cpuUsage();
  const { mark } = tryAnswer({ question: 'What is the mode?', kind, expected, answer, label: 0 });

  expect(process.cpuUsage(before).user).toBeLessThan(5e6);
  expect(mark).toMatchObject({ passed: false, review: expect.stringContaining('characters') });
});
