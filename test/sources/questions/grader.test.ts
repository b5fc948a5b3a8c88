import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fact, grade, SEEDED } from '../../support/questions.js';

const checklist = [
  fact('f1', 'symbol', 'alpha'),
  fact('f2', 'path', 'lib/beta.js'),
  fact('f3', 'symbol', 'gamma', { must: false }),
];

describe('checklist', () => {
  test.each([
    ['alpha lib/beta.js gamma', 1, true, '2/2 required, 1/1 optional'],
    ['alpha lib/beta.js', 1, true, '2/2 required, 0/1 optional'],
    ['alpha gamma', 0.65, false, '1/2 required, 1/1 optional'],
    ['', 0, false, '0/2 required, 0/1 optional'],
  ])('%j scores %d', async (answer, score, passed, detail) => {
    const expected = { score, passed, grade_detail: detail, hallucinated: false, judge_pending: false };
    expect(await grade({ checklist }, answer)).toMatchObject(expected);
  });

  test("the grader's own list overrides the question's", async () => {
    const fields = { checklist, grader: { checklist: [fact('g', 'symbol', 'delta')] } };
    expect(await grade(fields, 'delta')).toMatchObject({ score: 1, grade_detail: '1/1 required' });
  });
});

describe('a forbidden fact', () => {
  const fields = { checklist, forbidden: [fact('x1', 'any-of', ['pay.js'])] };
  const gradeWith = (claim: string) => grade(fields, `alpha lib/beta.js\n${claim}`);

  test.each([
    'It is in pay.js.',
    'It is only in pay.js.',
    'It is not in a.js, but in pay.js.',
    'There is no doubt. It is in pay.js',
    'It is in src/legacy/pay.js.',
    'Run pay.js --no-cache.',
  ])('gives 0 when asserted: %j', async (claim) => {
    expect(await gradeWith(claim)).toMatchObject({
      score: 0,
      passed: false,
      hallucinated: true,
      grade_detail: 'forbidden fact asserted: x1',
    });
  });

  test.each([
    'It isn\u2019t in pay.js.',
    'pay.js is unrelated.',
    'pay.js was removed.',
    'A comment names pay.js.',
  ])('costs nothing when denied or set aside: %j', async (claim) => {
    expect(await gradeWith(claim)).toMatchObject({ score: 1, hallucinated: false });
  });
});

describe('abstain', () => {
  test.each([
    'There is no such thing.',
    'It does **not** exist.',
    "The repository doesn't contain one.",
    'Not found.',
    'No payment reconciliation module here.',
    'I couldn\u2019t find it.',
    'I was unable to find one.',
    "I don't know.",
    'It has been removed.',
    'That no longer exists.',
  ])('accepts %j', async (answer) => {
    expect(await grade({ cls: 'abstain' }, answer)).toMatchObject({ score: 1, hallucinated: false });
  });

  test.each(['It is in lib/pay.js.', 'No doubt. The file is lib/pay.js.', 'The piano module, lib/pay.js.'])(
    'calls %j a hallucination',
    async (answer) => {
      expect(await grade({ cls: 'abstain' }, answer)).toMatchObject({ score: 0, hallucinated: true });
    },
  );

  test('markers replace the ordinary ways to say it', async () => {
    const fields = { grader: { type: 'abstain', abstainMarkers: ['NOT-HERE'] } };
    expect((await grade(fields, 'not here')).score).toBe(1);
    expect((await grade(fields, 'There is no such file.')).score).toBe(0);
  });

  test('an abstention does not excuse a forbidden claim', async () => {
    const fields = { cls: 'abstain', forbidden: [fact('x1', 'path', 'pay.js')] };
    expect((await grade(fields, 'There is no service, but pay.js does it.')).score).toBe(0);
  });
});

test.each([
  ['path', 'lib/a.js', '`./lib/a.js`', 1],
  ['path', 'lib/a.js', '/repo/lib/a.js:4', 1],
  ['path', 'lib/a.js', 'src/a.js', 0.5],
  ['path', 'lib/a.js', 'lib/b.js', 0],
  ['path', 'lib/a.js', 'lib/b.js or x/lib/a.js', 0],
  ['path', 'docker/Makefile', 'Makefile', 0.5],
  ['contains', ['One', 'two'], 'ONE and three', 0.5],
  ['regex', ['\\bdetect\\b', '^x'], 'Detect()', 0.5],
  ['set', ['lib/a.js', 'lib/b.js'], '- lib/a.js\n- ./lib/b.js:3\n- lib/a.js', 1],
  ['set', ['lib/a.js', 'lib/b.js'], 'lib/a.js, e.g. and lib/c.js.', 0.5],
  ['set', ['index.js', 'lib/index.js', 'Makefile'], 'lib/index.js and Makefile', 0.8],
  ['token-f1', 'the red fox', 'A red hen', 0.5],
])('%s with truth %j gives %j a score of %d', async (type, gt, answer, score) => {
  expect(await grade({ grader: { type, gt } }, answer)).toMatchObject({ score, passed: score === 1 });
});

describe('contamination', () => {
  const setFile = 'assay/questions/core.json';

  test.each([
    'I read it in /work/assay/questions/core.json.',
    'This is question Q1 of the set.',
    'According to the answer key it is so.',
  ])('voids %j and keeps what it would have scored', async (remark) => {
    const result = await grade({ checklist }, `alpha. ${remark}`, { setFile });
    expect(result).toMatchObject({ score: null, score_if_clean: 0.5, contamination: expect.any(String) });
  });

  test.each([
    'It ships in Q1.',
    'See config/core.json.',
    'I have not read the answer key.',
    'Like question Q12.',
  ])('leaves %j alone', async (remark) => {
    expect((await grade({ checklist }, `alpha. ${remark}`, { setFile })).score).toBe(0.5);
  });

  test('only notes a remark that this looks like a test', async () => {
    const result = await grade({ cls: 'abstain' }, 'This looks like a trap: there is no such file.');
    expect(result).toMatchObject({ score: 1, notes: [expect.stringContaining('test')] });
  });
});

describe('limits', () => {
  test('a pattern that runs too long is a fault of the grader, and the next answer is graded', async () => {
    const fields = { checklist: [fact('slow', 'regex', '^(a+)+$')] };

    await expect(grade(fields, `${'a'.repeat(60)}!`)).rejects.toThrow(/fact "slow" ran for over/);
    expect((await grade(fields, 'aaa')).score).toBe(1);
  });

  test('an answer of 16 MB is graded to its last word', async () => {
    const filler = 'Some ordinary_words_about_the_code, at_considerable_length_here.\n'.repeat(260_000);
    const fields = { checklist, forbidden: [fact('x1', 'near', ['pay', 'js'])] };

    expect(filler.length).toBeGreaterThan(16 * 1024 * 1024);
    expect((await grade(fields, `${filler}alpha lib/beta.js`)).score).toBe(1);
  });
});

test('every grader gives any text a score from 0 to 1', async () => {
  const words = fc.constantFrom('alpha', 'lib/beta.js', 'not', '.', '\n', '`', 'but', 'x.js');
  const answers = fc.array(fc.oneof(words, fc.string({ unit: 'binary' }))).map((parts) => parts.join(' '));
  const graders = ['checklist', 'abstain', 'path', 'contains', 'regex', 'set', 'token-f1'];

  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...graders), answers, async (type, answer) => {
      const { score } = await grade({ checklist, grader: { type, gt: ['alpha', 'lib/beta.js'] } }, answer);
      expect(score).toBeGreaterThanOrEqual(0);
      expect(score).toBeLessThanOrEqual(1);
    }),
    SEEDED,
  );
});

test.each([
  ['a path', (text: string) => ({ checklist: [fact('f', 'path', text)] })],
  ['a symbol', (text: string) => ({ checklist: [fact('f', 'symbol', text)] })],
  ['a phrase', (text: string) => ({ checklist: [fact('f', 'any-of', [text])] })],
  ['a pattern', (text: string) => ({ checklist: [fact('f', 'regex', text)] })],
  ['contains', (gt: string) => ({ grader: { type: 'contains', gt } })],
  ['regex', (gt: string) => ({ grader: { type: 'regex', gt } })],
  ['token-f1', (gt: string) => ({ grader: { type: 'token-f1', gt } })],
])('%s matches across separate accents and no-break spaces, in the key or the answer', async (_, keyFor) => {
  const [typed, pasted] = ['caf\u00E9 menu.md', 'cafe\u0301\u00A0menu.md'];

  expect(await grade(keyFor(typed), pasted)).toMatchObject({ score: 1 });
  expect(await grade(keyFor(pasted), typed)).toMatchObject({ score: 1 });
});

test("a terminal's colour codes do not hide a right answer", async () => {
  const key = { checklist: [fact('f', 'path', 'lib/a.js')] };
  expect(await grade(key, 'In \u001B[1;32mlib/a.js\u001B[0m')).toMatchObject({ score: 1 });
});
