import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { loadSyntax } from '../../../lib/base/syntax.js';
import { deriveSet } from '../../../lib/operations/generate-questions/derive.js';
import { javascript } from '../../../lib/operations/generate-questions/languages/javascript.js';
import { python } from '../../../lib/operations/generate-questions/languages/python.js';
import { parseMarkdown } from '../../../lib/operations/generate-questions/markdown.js';
import { itemOf } from '../../../lib/sources/questions/items.js';
import { gradeItem, SEEDED, treeOf } from '../../support/questions.js';

const readSyntax = await loadSyntax();
const noLeaks = () => Promise.resolve([]);
const derive = (files: Record<string, string>, count = 100, folder = '') =>
  deriveSet(treeOf(files), { count, isAskedAbout: (path) => path.startsWith(folder), leaked: noLeaks });

/** The right answer to each question of a type, in the order of the alphabet. */
async function answersOf(files: Record<string, string>, cls: string, about = /./) {
  const { questions } = (await derive(files)).set;
  const chosen = questions.filter((question) => question.cls === cls && about.test(question.prompt));
  return chosen.map(({ grader }) => [grader?.gt].flat().join(', ')).sort();
}

const everyType = {
  'src/routes.ts':
    "// @gs-links: docs/api.md, docs/auth.md\nimport { serve } from './service.js';\nfunction mount() {}",
  'src/service.ts': "import './db';\nexport const TIMEOUT_MS: number = 30_000;",
  'src/db/index.js': "const pool = require('../pool.cjs');\nfunction query() {}",
  'src/pool.cjs': "const DRIVERS = ['mysql', 'sqlite'];\nclass Lease {}",
  'docs/rules.md': '# Rules\n\n| Change | Read first |\n|---|---|\n| A route | `docs/api.md` |\n',
};

test('a repository with every source gives all five types, the same each time', async () => {
  const { set, skipped } = await derive(everyType, 5);

  expect(set.questions.map(({ id }) => id)).toEqual(['T1-01', 'T2-01', 'T3-01', 'T4-01', 'T5-01']);
  expect(set.caveats).toEqual([expect.stringContaining('favour the arm')]);
  expect(skipped).toEqual([]);
  expect((await derive(everyType, 5)).set).toEqual(set);
});

test('a type with no source is skipped and named, but not one that the count leaves out', async () => {
  expect((await derive(everyType, 1)).skipped).toEqual([]);
  expect((await derive(everyType, 9, 'docs')).skipped.join()).toMatch(/T1.*T3.*T4.*T5/);
});

test('a leaked question gives way to another', async () => {
  const leaked = () => Promise.resolve(['T1-01']);
  const { set } = await deriveSet(treeOf(everyType), { count: 5, leaked });

  expect(set.questions).toHaveLength(5);
  expect(set.questions.map(({ id }) => id)).not.toContain('T1-01');
});

describe('values', () => {
  test('come from code, and not from comments, strings, expressions or secrets', async () => {
    const files = {
      'a.ts': [
        '/*\nconst COMMENTED = 11;\n*/',
        'const text = `\nconst QUOTED = 12;\n`;',
        "export const MODE = 'strict' as const, SUM = 13 + 1, ONE = 1;",
        "const API_KEY = 'abc123'; const ECHO = 'echo'; let moving = 14;",
        'export function wait(seconds: number = 2.5) {}',
      ].join('\n'),
      'b.py':
        '"""\nDOC = 15\n"""\nLIMIT: int = 64\nA, B = 16, 17\nTWICE = 18\nTWICE = 19\ndef f(x, depth=7): pass\n',
    };
    expect(await answersOf(files, 'T1', /^What/)).toEqual(['2.5', '64', '7', 'strict']);
  });

  test.each([
    ['30000', 1],
    ['It is 30,000 ms.', 1],
    ['300000', 0],
    ['30000.5', 0],
    ['See service.ts:30000', 0],
  ])('30_000 answered as %j scores %d', async (answer, score) => {
    const [first] = (await derive(everyType)).set.questions.map((question) => itemOf(question));
    expect(first && (await gradeItem(first, answer)).score).toBe(score);
  });
});

describe('import chains', () => {
  test('follow extensions, index files and require', async () => {
    expect(await answersOf(everyType, 'T3', /from the file that defines `mount`/)).toEqual([
      'src/routes.ts, src/service.ts, src/db/index.js',
      'src/routes.ts, src/service.ts, src/db/index.js, src/pool.cjs',
    ]);
  });

  test('are asked about only when one is the shortest', async () => {
    const diamond = {
      'a.js': "import './b'; import './c'; class Top {}",
      'b.js': "import './d'; class Left {}",
      'c.js': "import './d'; class Right {}",
    };
    expect(
      await answersOf(
        { ...diamond, 'd.js': "import './e'; class Join {}", 'e.js': 'class End {}' },
        'T3',
        /^What/,
      ),
    ).toEqual(['b.js, d.js, e.js', 'c.js, d.js, e.js']);
  });

  test("follow Python's absolute and relative imports", async () => {
    const files = {
      'src/shop/__init__.py': '',
      'src/shop/cli.py': 'import os\nfrom shop.web import (\n  views,  # pages\n)\ndef main(): pass',
      'src/shop/web/__init__.py': '',
      'src/shop/web/views.py': 'from ..orders import place as put',
      'src/shop/orders.py': 'from . import tax',
      'src/shop/tax.py': 'def rate(): pass',
    };
    expect(await answersOf(files, 'T3', /`main` to .*`rate`/)).toEqual([
      'src/shop/cli.py, src/shop/web/views.py, src/shop/orders.py, src/shop/tax.py',
    ]);
  });
});

test('a table row is asked about with its line, unless it is in a code block or another row reads alike', async () => {
  const table = (...rows: string[]) => ['| Change | Update |', '|---|---|', ...rows, ''].join('\n');
  const rows = table('| Schema | `db.md` |', '| Route | a.md |', '| Route | b.md |');
  const text = `---\ntitle: x\n---\n[a]: b\n\n# Rules\n${rows}\n~~~\n${table('| Fake | c.md |')}~~~\n`;

  expect((await derive({ 'rules.md': text })).set.questions).toMatchObject([
    { cls: 'T2', prompt: expect.stringContaining('"Schema"'), provenance: { evidence: ['rules.md:9'] } },
  ]);
});

test('no text makes a parser throw', () => {
  const pieces = [
    'import ',
    'from ',
    'const ',
    'def ',
    'class ',
    '{',
    '}',
    'A',
    '=',
    '(',
    ')',
    "'./a'",
    '.',
    '\n',
    '|',
    '-',
    '#',
    '`',
  ];
  const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string())).map((parts) => parts.join(''));
  const tree = treeOf({ 'a.ts': '', 'A.py': '' });

  fc.assert(
    fc.property(texts, fc.constantFrom(javascript, python), (text, language) => {
      const path = `b${language.extensions[0]}`;

      readSyntax(path, text, (root) => {
        const named = [...language.bindings(root), ...language.definitions(root), ...language.classes(root)];

        for (const name of [...named.map((each) => each.name), ...language.importedNames(root, path, tree)])
          expect(text).toContain(name);
        for (const file of language.imports(root, path, tree)) expect(tree.paths).toContain(file);
      });
      expect(parseMarkdown(text).headings.length).toBeLessThanOrEqual(text.split('\n').length);
    }),
    SEEDED,
  );
});
