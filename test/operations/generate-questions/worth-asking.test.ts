import { basename } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { deriveSet } from '../../../lib/operations/generate-questions/derive.js';
import { itemOf } from '../../../lib/sources/questions/items.js';
import type { Question } from '../../../lib/sources/questions/set-schema.js';
import { gradeItem, treeOf } from '../../support/questions.js';

const table = (...rows: string[]) => ['| Plugin | Purpose |', '|---|---|', ...rows, ''].join('\n');

const SHOP = {
  'src/app.ts': "import { charge } from './billing.js';\nexport function start(mode = 'strict') {}",
  'src/billing.ts': [
    "import { Failure, roundCents } from './money.js';",
    "export const charge = (waitMs: number = 2500) => {};\nexport const CARDS = ['visa', 'amex'] as const;",
    'class Declined extends Failure {}\nclass Stolen extends Declined {}',
  ].join('\n'),
  'src/money.ts':
    "export const ATTRIBUTE = 'data-precedence';\nexport function roundCents() {}\nexport class Failure {}",
  'src/tax.ts': "import { Failure, roundCents as round } from './money.js';\nclass Exempt extends Failure {}",
  'src/tax.test.ts': "import { Failure, roundCents } from './money.js';\nclass Fake extends Failure {}",
  'jobs/queue.py': 'class Worker:\n  def __init__(self, retries: int = 7): pass\n',
  'docs/extras.md': `# Add-ons\n${table('| Rich | Format help output with Rich. |', '| Tiny | Shrink every image on upload. |')}`,
};

async function questionsOf(files: Record<string, string>, count = 100, tokenF1 = false) {
  const { set } = await deriveSet(treeOf(files), { count, tokenF1, leaked: () => Promise.resolve([]) });
  return set.questions;
}

function namesItsFile({ prompt, provenance }: Question): boolean {
  return (provenance?.evidence ?? []).some((place) => prompt.includes(basename(place).replace(/:\d+$/, '')));
}

const shop = await questionsOf(SHOP);

describe('the file that holds the answer', () => {
  test('is named by no question while there are others', async () => {
    const questions = await questionsOf(SHOP, 12);
    expect([questions.length, questions.filter(namesItsFile)]).toEqual([12, []]);
  });

  test('is named by a minority when the repository runs short of others', async () => {
    const alike = Array.from(
      { length: 9 },
      (_, index) => [`m${index}/size.py`, `SIZE = ${20 + index}`] as const,
    );
    const questions = await questionsOf({
      ...Object.fromEntries(alike),
      'z.py': 'TOP = 5\nLOW = 6\nMID = 7',
    });

    expect([questions.length, questions.filter(namesItsFile).length]).toEqual([5, 2]);
  });
});

describe('a name does not stand for its file when it is also', () => {
  test.each([
    ['a constant of another file', { 'b.py': 'LIMIT = 64' }],
    ['a constant of a test', { 'tests/b.js': 'const LIMIT = 64' }],
    ['a constant in a language that is not parsed', { 'b.go': 'const LIMIT int = 64' }],
    ['a field of a class', { 'b.py': 'class B:\n  LIMIT: int = 64' }],
    ['a setting', { 'b.yaml': 'LIMIT: 64' }],
    ['an alias', { 'b.py': 'from os import O_SYNC as LIMIT' }],
    ['set by another file', { 'b.py': 'import a\na.LIMIT = 64' }],
  ])('%s', async (_, other) => {
    const asks = async (files: Record<string, string>) =>
      (await questionsOf({ 'a.py': 'LIMIT = 32', ...files })).some(({ prompt }) =>
        prompt.includes('`LIMIT`?'),
      );

    expect([await asks({ 'b.py': 'from a import LIMIT\nprint(LIMIT == 3)' }), await asks(other)]).toEqual([
      true,
      false,
    ]);
  });
});

test.each([
  [
    'has an entry that is not asked about',
    { 'a.md': table('| Rich | Colours the output |', '| Rich | None |') },
  ],
  ['is spelt otherwise', { 'a.md': table('| Rich | Colours the output |', '| `rich` | Draws the tables |') }],
  ['continues it', { 'a.md': table('| Rich | Colours the output |', '| | Draws the tables |') }],
  [
    'is in a document that is not asked about',
    { 'a.md': table('| Rich | Colours the output |'), 'CHANGELOG.md': table('| Rich | Draws the tables |') },
  ],
])("a table's row is not asked about when a row like it %s", async (_, files) => {
  expect(await questionsOf(files)).toEqual([]);
});

test.each([
  [
    'reaches it through its module',
    "import * as money from './money.js';\nclass Late extends money.Failure {}",
    /import the class `Failure`/,
  ],
  [
    'has a class with no name',
    "import { Failure } from './money.js';\nuse(class extends Failure {});",
    /from `Failure`/,
  ],
  [
    'renames it',
    "import { Failure as Base } from './money.js';\nclass Late extends Base {}",
    /from `Failure`/,
  ],
  [
    "takes a library's of the same name",
    "import './money.js';\nimport { Failure } from 'other';\nclass Late extends Failure {}",
    /(import the class|from) `Failure`/,
  ],
])('the users of a class are not asked for when a file %s', async (_, text, asked) => {
  const isAsked = (questions: Question[]) => questions.some(({ prompt }) => asked.test(prompt));
  expect([isAsked(shop), isAsked(await questionsOf({ ...SHOP, 'src/late.ts': text }))]).toEqual([
    true,
    false,
  ]);
});

test("a Python file that takes a library's function of the same name is no importer of the project's", async () => {
  const files = {
    'util.py': 'def unquote(): pass',
    'one.py': 'from util import unquote',
    'two.py': 'from util import unquote',
  };
  const importersIn = async (more: Record<string, string>) =>
    (await questionsOf({ ...files, ...more })).find(({ prompt }) => prompt.includes('by name'))?.grader?.gt;

  expect(await importersIn({})).toEqual(['one.py', 'two.py']);
  expect(await importersIn({ 'urls.py': 'import util\nfrom urllib.parse import unquote' })).toBeUndefined();
});

test.each<[RegExp, string[], string[]]>([
  [/`ATTRIBUTE`/, ["The value is 'data-precedence'."], ["'data-precedence-order'", 'precedence']],
  [/parameter `mode`/, ['It defaults to "strict".'], ['"replace", rather than "strict"', 'non-strict']],
  [/parameter `waitMs`/, ['2,500 ms'], ['25000', '0.2500', '-2500']],
  [/`retries` of the class `Worker`/, ['7'], ['I could not determine this. I looked at jobs/queue.py:7.']],
  [
    /Which file defines the function `roundCents`/,
    ['It is in `src/money.ts`.'],
    ['src/tax.ts', 'I could not determine this. I looked at src/money.ts.'],
  ],
  [
    /entry for "Rich"/,
    ['The entry for it is: "Format help output with Rich."'],
    ['Format log output with Rich.'],
  ],
  [
    /from the file that defines `start`/,
    ['src/app.ts → src/billing.ts → src/money.ts'],
    ['src/money.ts → src/billing.ts → src/app.ts', 'src/app.ts → src/billing.ts → src/tax.ts → src/money.ts'],
  ],
  [
    /import the function `roundCents`/,
    ['src/tax.ts and src/billing.ts'],
    ['src/tax.ts', 'src/app.ts, src/billing.ts, src/tax.ts'],
  ],
  [/inherit directly from `Failure`/, ['Exempt and Declined'], ['Declined, Exempt, Stolen']],
  [/`CARDS` list/, ['["visa", "amex"]'], ['"visa", "amex", "diners"']],
])('the key of %s accepts right answers and rejects near misses', async (asked, right, wrong) => {
  const [item] = shop.filter(({ prompt }) => asked.test(prompt)).map((question) => itemOf(question));
  const scoresOf = (answers: string[]) =>
    Promise.all(answers.map(async (answer) => item && (await gradeItem(item, answer)).score));

  expect([await scoresOf(right), await scoresOf(wrong)]).toEqual([right.map(() => 1), wrong.map(() => 0)]);
});

test('token F1 is used only when it is asked for, and then with the tokens of KX', async () => {
  const graders = (await questionsOf(SHOP, 10, true)).map(({ grader }) => grader);

  expect(shop.filter(({ grader }) => grader?.type === 'token-f1')).toEqual([]);
  expect(graders).toEqual(Array(10).fill({ type: 'token-f1', profile: 'kx', gt: expect.any(String) }));
});
