import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { scanForLeaks } from '../../../lib/sources/questions/leak-scan.js';
import { SEEDED } from '../../support/questions.js';

const stem = 'Which module schedules nightly invoice exports for overdue enterprise accounts?';
const boilerplate = 'Reply with the repo-relative path, plus one short sentence giving exact line numbers.';
const note = 'The cron table lives beside ledger rollups since spring';
const probe = {
  item: 'L1',
  texts: [`${stem} ${boilerplate}`, note],
  terms: ['zq', 'payment reconciliation'],
};

const scan = (text: string) => scanForLeaks([probe], [{ path: 'notes.md', text }]);

test.each([
  ['the prompt', stem],
  ['the later half of the prompt', 'nightly invoice exports for overdue enterprise accounts'],
  ['the note', note],
  ['a short term', 'the ZQ flag'],
  ['a term wrapped in a comment', 'Payment\n * reconciliation'],
])('a file that holds %s is a leak, with its line', async (_, text) => {
  expect((await scan(`first\nsecond\n${text}`)).leaks).toMatchObject([
    { item: 'L1', path: 'notes.md', line: 3 },
  ]);
});

test('a few shared words are one warning, however often they occur', async () => {
  const { leaks, warnings } = await scan('It schedules nightly invoice exports for us.\n'.repeat(5));

  expect(leaks).toEqual([]);
  expect(warnings).toEqual([expect.stringMatching(/"L1": notes\.md:1 repeats 1 of the 6/)]);
});

test('answer-format boilerplate is no leak', async () => {
  expect(await scan(boilerplate)).toEqual({ leaks: [], warnings: [] });
});

test('a long path in a prompt does not make every file that names it a leak', async () => {
  const path = 'packages/server/src/billing/exports/nightly/overdue/run-job.ts';
  const probes = [{ item: 'L1', texts: [`Who imports ${path}?`], terms: [] }];

  expect((await scanForLeaks(probes, [{ path: 'a.ts', text: `import '${path}';` }])).leaks).toEqual([]);
});

test('no change of case, wrapping or surrounding text hides a prompt', async () => {
  const words = stem.split(' ');
  const gaps = fc.array(fc.constantFrom(' ', '\n', '\r\n// ', '\n > ', '\t'), { minLength: words.length });

  await fc.assert(
    fc.asyncProperty(gaps, fc.string({ unit: 'binary' }), async (between, around) => {
      const text = words.map((word, index) => `${between[index] ?? ''}${word.toUpperCase()}`).join('');
      const { leaks } = await scan(`${around}${text} ${around}`);
      expect(leaks.map(({ reason }) => reason)).toContainEqual(expect.stringContaining('6 of the 6'));
    }),
    { ...SEEDED, numRuns: 50 },
  );
});
