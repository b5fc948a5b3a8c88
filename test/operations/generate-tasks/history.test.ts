import { expect, test } from '@jest/globals';
import { changesBefore } from '../../../lib/operations/generate-tasks/history/changes.js';
import { isOnlyBenchmarks, type TestEdit } from '../../../lib/operations/generate-tasks/history/edits.js';
import { examplesOf } from '../../../lib/operations/generate-tasks/history/examples.js';
import { requestIn } from '../../../lib/operations/generate-tasks/history/message.js';
import { checksFor } from '../../../lib/operations/generate-tasks/runners/table.js';
import { textFile } from '../../../lib/runtime/sandbox/subject-files.js';
import { SetupTree } from '../../../lib/runtime/setup/tree.js';
import { generateSet } from '../../support/generated-set.js';
import { commit, scratchRepository } from '../../support/scratch.js';
import { mergeBranch, operation, TEST_HEADER } from '../../support/task-history.js';

test("takes a release branch's merge apart into its pull requests", async () => {
  const root = scratchRepository({ a: '' });
  mergeBranch(root, "Merge branch 'stable'", () => {
    commit(root, { b: '' }, 'First fix (#1)');
    commit(root, { c: '' }, 'Second fix (#2)');
  });
  mergeBranch(root, "Merge branch 'topic'", () => {
    commit(root, { d: '' }, 'Add a topic');
    commit(root, { e: '' }, 'typo');
  });

  const subjects = [];
  for await (const { subject } of changesBefore(root, 'HEAD')) subjects.push(subject);
  expect(subjects.slice(0, -1)).toEqual(['Add a topic', 'Second fix (#2)', 'First fix (#1)']);
});

test.each([
  [
    'fix(url)!: keep the port (#12)',
    'Fixes #3\n\nThe port was lost. We now use a map instead.',
    'url: keep the port',
    'The port was lost.',
  ],
  [
    'Keep the port by copying it first',
    '<!-- template -->\nSigned-off-by: Assay <assay@example.invalid>',
    'Keep the port',
    '',
  ],
  ['Keep the port', '* Copy the URL\n\nThe port was lost.', 'Keep the port', 'The port was lost.'],
  ['Keep the port', '* Copy the URL\n\nThe port was lost.\n\n* Review', 'Keep the port', ''],
  ['fix($$queue): keep the order', '', '$$queue: keep the order', ''],
  ['Call structuredClone on the options', 'It was shared.\n\n```js\ncopy(a)\n```', null, 'It was shared.'],
])('makes a request of the message "%s"', (subject, body, title, text) => {
  expect(requestIn({ hash: '', parents: [], subject, body }, new Set(['structuredClone']))).toEqual({
    title,
    body: text,
  });
});

test('a prompt gives the messages and option names that the tests demand', async () => {
  const root = scratchRepository({ 'pad.js': 'exports.pad = (text, options) => {\n  return text;\n};\n' });
  commit(root, {
    'pad.js':
      'exports.pad = (text, options) => {\n  if (options.leastWidth < 0) throw new Error(`a width of ${options.leastWidth} is below zero`);\n  return text;\n};\n',
    'pad.test.js': `${TEST_HEADER}test('refuses', () => {\n  // The guard comes first.\n  assert.throws(() => require('./pad.js').pad('', { leastWidth: -1 }), /is below zero/);\n});\n`,
  });
  const [task] = (await generateSet(root, { from: ['history'] })).tasks;

  expect(task?.body).toMatch(/- The text `a width of \{…\} is below zero`\.$/);
  expect(task?.body).toContain('The new name `leastWidth`');
  expect(task?.body).not.toMatch(/guard|< 0/);
});

/** A test file with no cases, whose last line is new. */
function editOf(path: string, ...lines: string[]): TestEdit {
  const added = [lines.length - 1];
  return {
    path,
    isNew: false,
    before: '',
    after: lines.join('\n'),
    added,
    touched: added,
    cases: [],
    benchmarks: [],
  };
}

test.each([
  ['expected.json', '  "new-name"', true],
  ['helper_test.go', '\treturn "new-name"', true],
  ['helper_test.go', '\tother "example.com/new-name"', false],
])('of %s, a prompt shows the new line %j: %s', (path, line, isShown) => {
  expect(
    examplesOf([editOf(path, '', line)], [])
      .blocks.join()
      .includes('new-name'),
  ).toBe(isShown);
});

test.each([
  ['\t_ "example.com/driver"', true],
  ['\treturn "expected"', false],
])('a change to a benchmark and to the line %j changes no test: %s', (line, isOnly) => {
  const benchmark = { path: 'a_test.go', first: 0, last: 0, text: 'func BenchmarkA(b *testing.B) {}' };
  const edit = editOf(benchmark.path, benchmark.text, line);
  expect(isOnlyBenchmarks({ ...edit, touched: [0, 1], benchmarks: [benchmark] })).toBe(isOnly);
});

test('leaves a flaky test out of a task', async () => {
  const root = scratchRepository({ a: '' });
  commit(root, operation('add', 'test(`at ${process.hrtime.bigint()}`, () => {});\n'));
  const [task] = (await generateSet(root, { from: ['history'] })).tasks;

  expect([task?.fields.fail_to_pass?.length, task?.fields.pass_to_pass]).toEqual([3, undefined]);
});

test.each<[string, object, string[], string?]>([
  [
    'behind the scripts that the test script calls',
    {
      test: 'npm run -s lint && npm run unit --',
      lint: 'eslint .',
      unit: 'cross-env TZ=UTC jest -c ci.js --coverage',
    },
    ['TZ=UTC node_modules/.bin/jest -c ci.js --ci --coverage=false'],
  ],
  [
    'without coverage, and with its own set-up',
    { test: 'nyc mocha --require setup.js --bail test/' },
    ['node_modules/.bin/mocha --require setup.js --reporter'],
  ],
  [
    'and tries Jest in a worker too, for a test that reads the command line',
    { test: 'jest' },
    ['--runTestsByPath', '--workerIdleMemoryLimit'],
    'program.parse();',
  ],
  [
    'and tries it after the build too',
    { pretest: 'tsc -p .', test: 'ava' },
    ['node_modules/.bin/ava', 'tsc -p .); node_modules/.bin/ava'],
  ],
])('finds the runner %s', async (...[, scripts, parts, text = '']) => {
  const tree = await SetupTree.of([
    textFile('package.json', JSON.stringify({ scripts })),
    textFile('a b.test.js', text),
  ]);
  const checks = await checksFor({ tree, files: ['a b.test.js'], matters: () => true, slow: new Set() }, {});

  expect(checks.map(({ check }) => check)).toEqual(parts.map((part) => expect.stringContaining(part)));
  expect(checks[0]?.check).toContain("'a b.test.js'");
});

test('of a long Python file, names only what pytest collects', async () => {
  const classes = ['TestOne', 'Two(Base)', 'Helper(Schema)', 'Plain'].map(
    (head) => `class ${head}:\n  def test_a(self): pass`,
  );
  const text = [
    'import pytest\nclass Base(unittest.TestCase): pass',
    ...classes,
    `def make():\n${'  def test_inner(): pass\n'.repeat(100)}`,
    'def test_last(): pass',
  ].join('\n');
  const tree = await SetupTree.of([textFile('test_a.py', text)]);
  const [found] = await checksFor({ tree, files: ['test_a.py'], slow: new Set(), matters: () => true }, {});

  expect(found?.check?.match(/(?<=::)\w+/g)).toEqual(['TestOne', 'Two', 'test_last']);
});

test('leaves out a slow Go test unless it bears on the task', async () => {
  const tests = ['Quick', 'Slow', 'SlowAndChanged'].map((name) => `func Test${name}(t *testing.T) {}`);
  const tree = await SetupTree.of([
    textFile('go.mod', ''),
    textFile('a_test.go', ['package a', ...tests].join('\n')),
  ]);
  const slow = new Set(['TestSlow', 'TestSlowAndChanged']);
  const [found] = await checksFor(
    { tree, files: ['a_test.go'], slow, matters: ({ first }) => first === 3 },
    {},
  );

  expect(found?.check).toContain("-run '^(TestQuick|TestSlowAndChanged)$' .");
});

test.each([
  ['Fix Issue #2385', null],
  ['fix: (issue_2392) Arguments can be required', 'Arguments can be required'],
])('the subject "%s" gives the title %j', (subject, title) => {
  expect(requestIn({ hash: '', parents: [], subject, body: '' }, new Set()).title).toBe(title);
});
