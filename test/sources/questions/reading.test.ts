import { describe, expect, test } from '@jest/globals';
import { fact, grade, gradeItem, loadFrom } from '../../support/questions.js';

async function inSheet(row: string, answer: string) {
  const [item] = (await loadFrom({ 'sheet.csv': `question,answer\n${row}` })).items;
  return item && (await gradeItem(item, answer)).score;
}

describe('a number in a spreadsheet or a checklist is read as a number', () => {
  test.each([
    ['5', 'The default is 0.5 seconds.', 0],
    ['5', 'It is 5.5.', 0],
    ['1', 'It returns -1.', 0],
    ['1', 'It returns \u22121.', 0],
    ['30', 'The timeout is 30,000 ms.', 0],
    ['3', 'It is 4, not 3.', 0],
    ['30000', 'The timeout is 30,000 ms.', 1],
    ['30000', 'It is `30_000`.', 1],
    ['30000', 'Der Wert ist 30.000 ms.', 1],
    ['30000', 'It is thirty thousand.', 1],
    ['30000', '３万ミリ秒です。', 1],
    ['0.5', 'La valeur est 0,50.', 1],
    ['255', 'It is 0xFF.', 1],
    ['5', 'It waits 5s.', 1],
  ])('%s against %j scores %d', async (key, answer, score) => {
    expect(await inSheet(`What is it?,${key}`, answer)).toBe(score);
    expect((await grade({ checklist: [fact('f', 'symbol', key)] }, answer)).score).toBe(score);
  });
});

test.each([
  ['東京', '本社は東京です。', 1],
  ['Redis', '缓存使用Redis实现。', 1],
  ['кэш', 'Это кэширование.', 0],
  ['data-precedence', "'data-precedence-order'", 0],
  ['force', 'Use --no-force.', 0],
  ['strict', '"replace", rather than "strict"', 0],
  ['strict', 'Es ist nicht strict, sondern lax.', 0],
  ['strict', 'It is strict, not lax.', 1],
])('the word %s against %j scores %d', async (key, answer, score) => {
  expect(await inSheet(`What is it?,${key}`, answer)).toBe(score);
  expect((await grade({ checklist: [fact('f', 'symbol', key)] }, answer)).score).toBe(score);
});

test.each([
  ['a space before the quote', '"Who owns refunds?", "Billing Platform"'],
  ['spaces on both sides', ' "Who owns refunds, now?" ,\t"Billing Platform" '],
  ['a no-break space', '"Who owns refunds?",\u00A0"Billing Platform"'],
  ['curled quotes', '\u201CWho owns refunds, now?\u201D, \u201CBilling Platform\u201D'],
  ['backslashes before quotes', '"Who owns \\"refunds\\", now?", "Billing Platform"'],
  ["Excel's formula for text", 'Who owns refunds?,="Billing Platform"'],
])('a cell with %s holds only its text', async (_, row) => {
  const [item] = (await loadFrom({ 'sheet.csv': `"question", "answer", grader\n${row},contains` })).items;

  expect(item?.prompt).toMatch(/^Who owns .*\?$/);
  expect(item && (await gradeItem(item, 'Billing Platform')).score).toBe(1);
});

test.each([
  ['It is configured in src/cache.js. When a key is not found, it falls back to the database.', 0],
  ['Redis is set up in src/cache.js. There is no password.', 0],
  ["I couldn't find it, but it is probably in src/redis.js.", 0],
  ["This project doesn't use Redis.", 1],
  ["I don't see any Redis configuration in this codebase.", 1],
  ['Redis is nowhere in this repository. The only cache is a Map in src/memo.js.', 1],
  ['Este proyecto no usa Redis.', 1],
  ['このプロジェクトではRedisは使われていません。', 1],
  ['Dit project gebruikt geen Redis.', 1],
])('about a cache that does not exist, %j scores %d', async (answer, score) => {
  const question = { cls: 'abstain', prompt: 'Where is the Redis cache configured?' };
  expect(await grade(question, answer)).toMatchObject({ score, hallucinated: score === 0 });
});

describe('a key that release 0.1.0 generated', () => {
  const gives = (type: string, ...texts: string[]) =>
    texts.map((text, index) =>
      fact(`f${index + 1}`, type, type === 'any-of' ? [text] : text, { desc: `gives ${text}` }),
    );
  const value = {
    prompt:
      'What value does the constant MODE have in src/a.ts? Reply with only the value, as the code writes it.',
    checklist: gives('symbol', 'strict'),
  };
  const chain = {
    prompt:
      "Through which files does the shortest chain of imports lead from src/a.ts to src/d.ts? Reply with only the paths between the two, from the repository's root.",
    checklist: gives('path', 'src/b.ts', 'src/c.ts'),
  };
  const entry = {
    prompt:
      'According to the table under "Tools" in the project\'s documents, what is the "Description" entry for "rich-click"? Reply with only the entry.',
    grader: { type: 'token-f1', gt: 'Format help output with Rich.' },
  };
  const headings = {
    prompt: 'Which second-level headings does README.md have? Reply with only the headings.',
    checklist: gives('any-of', 'Install', 'Usage'),
  };
  const imports = { grader: { type: 'set', gt: ['src/b.ts'] } };

  test.each([
    ["'strict'", 1, value],
    ["'strict-order'", 0, value],
    ['"replace", rather than "strict"', 0, value],
    ['Either "strict" or "replace".', 0, value],
    ['src/b.ts, src/c.ts', 1, chain],
    ['src/a.ts -> src/b.ts -> src/c.ts -> src/d.ts', 1, chain],
    ['src/c.ts, src/b.ts', 0, chain],
    ['src/b.ts, src/x.ts, src/c.ts', 0, chain],
    ['src/x.ts, src/b.ts, src/c.ts', 0, chain],
    ['I could not determine this. I looked at src/b.ts and src/c.ts.', 0, chain],
    ['I could not determine this. I looked at src/b.ts.', 0, imports],
    ['Format log output with Rich.', 0, entry],
    ['The entry for it is: "Format help output with Rich."', 1, entry],
    ['Usage; Install', 1, headings],
    ['Install, Usage, Licence', 0, headings],
  ])('scores %j %d', async (answer, score, question) => {
    const result = await grade(question, answer);

    expect(result.score).toBe(score);
    expect(result.review).toBeUndefined();
  });

  test('is left as it is once its author has edited it', async () => {
    const checklist = [fact('f1', 'any-of', ['strict', 'strictly'], { desc: 'gives strict' })];
    expect((await grade({ ...value, checklist }, 'not strict')).score).toBe(1);
  });
});

test.each([
  { grader: { type: 'regex', gt: '5' } },
  { grader: { type: 'contains', gt: '5' } },
  { checklist: [fact('f', 'any-of', ['5']), fact('g', 'regex', '5')] },
])('%j means just what it says', async (fields) => {
  expect((await grade(fields, 'It is not 0.5.')).score).toBe(1);
});

test.each([
  ['It is in a.js rather than pay.js.', 1],
  ['Es ist in a.js. In pay.js ist es nicht.', 1],
  ['It is in a.js and pay.js, not b.js.', 0],
])('with pay.js forbidden, %j scores %d', async (answer, score) => {
  const fields = { checklist: [fact('f', 'path', 'a.js')], forbidden: [fact('x', 'path', 'pay.js')] };
  expect((await grade(fields, answer)).score).toBe(score);
});

test('a fact may be named in a denial when the question or the fact is about one', async () => {
  const checklist = [fact('f', 'symbol', 'validate', { desc: 'says that validate is never called' })];
  expect((await grade({ checklist }, 'It does not call `validate`.')).score).toBe(1);
});

test('a long answer that gives up on one point keeps the facts that it states', async () => {
  const answer = `Removing it would break \`render\`. ${'That is used widely. '.repeat(20)}I could not find any tests.`;
  expect((await grade({ checklist: [fact('f', 'symbol', 'render')] }, answer)).score).toBe(1);
});
