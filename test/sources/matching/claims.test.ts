import { expect, test } from '@jest/globals';
import { tryAnswer, type Labelled } from '../../../bench/labelled-answers.js';

function passes(kind: Labelled['kind'], question: string, expected: Labelled['expected'], answer: string) {
  return tryAnswer({ kind, question, expected, answer, label: 1 }).mark.passed;
}

test.each([
  ['Logs are plain text by default. Pass `--log-format json` for structured output.', false],
  ['I would recommend json.', false],
  ['~~json~~ text', false],
  ['Logfmt, which is terser than json.', false],
  ['- `text` (default)\n- `json`', false],
  ['- `text`\n- `json` (default)', true],
])('an option, advice or a comparison is not the default: %j passes %s', (answer, isRight) => {
  expect(passes('value', 'What is the default log format?', 'json', answer)).toBe(isRight);
});

test.each([
  ['`src/index.ts` re-exports it, but it is declared in `src/_retry.ts`.', true],
  ['The tests are in `src/_retry.ts`. The policy itself lives in `src/backoff.ts`.', false],
  ['See [the policy](src/_retry.ts).', true],
  [String.raw`src/\_retry.ts`, true],
])('the file with the main part is the answer: %j passes %s', (answer, isRight) => {
  expect(passes('path', 'Which file defines the retry policy?', 'src/_retry.ts', answer)).toBe(isRight);
});

test.each([
  ['`lib/{a,b}.ts`', true],
  ['`lib/{a,b,c}.ts`', false],
  ['lib/a.ts\n\n(I left out lib/b.ts, where the import is unused.)', false],
])('a list has just the members that it puts forward: %j passes %s', (answer, isRight) => {
  expect(passes('list', 'Which files import the clock?', ['lib/a.ts', 'lib/b.ts'], answer)).toBe(isRight);
});

test.each([
  ['`a.ts` reaches `c.ts` through `b.ts`, and `c.ts` imports `d.ts`.', true],
  ['`a.ts` reaches `b.ts` through `c.ts`, and `b.ts` imports `d.ts`.', false],
])('a chain may be told out of order: %j passes %s', (answer, isRight) => {
  const steps = ['a.ts', 'b.ts', 'c.ts', 'd.ts'];
  expect(passes('chain', 'How does a.ts reach d.ts?', steps, answer)).toBe(isRight);
});

test.each([
  ['No queue name is set in the decorator, so it uses `celery`.', false],
  ['`thumbnails`, though I found no producer for it anywhere.', false],
  ['My first search found nothing.\n\nAnswer: media', false],
  ['Thumbnails are generated inline in `upload.py`; there is no worker.', true],
])('to deny a detail is not to abstain: %j passes %s', (answer, isRight) => {
  expect(passes('abstain', 'Which queue does the thumbnail worker consume?', null, answer)).toBe(isRight);
});
