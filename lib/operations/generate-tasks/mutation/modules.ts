/** A project's source files, the bugs that could be planted in each, and the tests that would catch them. */
import { posix } from 'node:path';
import { sumBy, uniq } from 'es-toolkit';
import { contentKey } from '../../../base/hash.js';
import { roundRobin, sortedBy } from '../../../base/lists.js';
import { fieldOf, languageNameOf, loadSyntax, type SyntaxNode } from '../../../base/syntax.js';
import type { SetupTree } from '../../../runtime/setup/tree.js';
import { mayHaveInlineTests, splitInlineTests } from '../../../sources/tasks/inline-tests.js';
import type { Bug } from '../../../sources/tasks/spec.js';
import { isNamedTest, isTestFile, isTestOrTestSetting } from '../../../sources/tasks/test-files.js';
import { eachDefinition } from '../code/definitions.js';
import { isCode } from '../code/kinds.js';
import { linesOf, wordsOf } from '../code/lines.js';
import { testCasesIn, type TestCase } from '../code/test-cases.js';
import { mutationsIn, type Mutation } from './operators.js';

const PERIPHERAL =
  /(^|\/)(_.*examples?|examples?|docs?|demos?|bench\w*|scripts?|tools|vendor|third_party|dist|build|fuzz|node_modules|\.\w+)\/|\.(d|test-d|min|config)\.\w+$|(^|\/)(setup\.py|build\.rs)$/;
const GENERATED = /DO NOT EDIT|@generated|\uFFFD/;
const LONGEST_SOURCE = 500_000;
const MOST_BUGS_TRIED = 4;
const MOST_TEST_FILES = 25;
const SMALL_SUITE_FILES = 10;
const LEAST_WEIGHT = 0.5;

export interface PlantedBug extends Bug {
  original: string;
}

/** A function, and the bugs to try in it until one makes a task. */
export interface Site {
  id: string;
  name: string;
  bugs: PlantedBug[];
}

export interface TestFile {
  path: string;
  text: string;
  words: Set<string>;
  cases: TestCase[];
}

export interface Module {
  path: string;
  text: string;
  sites: Site[];
  /** The tests that are run. */
  tests: TestFile[];
  /** Those, and the tests that could not be compiled or imported without them. */
  hidden: string[];
}

function bugOf(file: string, lines: string[], { node, text }: Mutation): PlantedBug {
  const { row, column } = node.startPosition;
  const original = lines[row] ?? '';
  const becomes = original.slice(0, column) + text + original.slice(node.endPosition.column);
  return { file, line: row + 1, becomes: becomes.trim() === '' ? null : becomes, original };
}

/** An order that looks random, and is the same on every run. */
const scattered = <Entry>(entries: Entry[]) => sortedBy(entries, (entry) => contentKey(entry));

function sitesIn(path: string, text: string, root: SyntaxNode, isTestRow: (row: number) => boolean): Site[] {
  const lines = linesOf(text);
  const sites = new Map<string, Site>();

  eachDefinition(path, root, ({ name, owner, signature, isFunction, first }, node) => {
    const body = fieldOf(node, 'body');
    if (!isFunction || !body || body.hasError || isTestRow(first)) return;

    // Each try is of another kind, while there are kinds left.
    const kinds = mutationsIn(body).map((kind) =>
      scattered(kind.map((mutation) => bugOf(path, lines, mutation))),
    );
    const bugs = [...roundRobin(scattered(kinds))].slice(0, MOST_BUGS_TRIED);
    const id = `bug-${contentKey([path, owner, name, path.endsWith('.java') && signature]).slice(0, 8)}`;
    if (bugs.length > 0)
      sites.set(id, { id, name: /^(__\w+__|constructor)$/.test(name) ? owner : name, bugs });
  });
  return scattered([...sites.values()]);
}

function stemOf(path: string): string {
  const name = posix
    .basename(path.replace(/\/(index|__init__|mod)\.[^/]+$/, ''))
    .replace(/(\.(test|spec))?\.\w+$/, '');
  return name
    .replace(/^test_|_test$|Tests?$/, '')
    .replace(/[^a-z\d]/gi, '')
    .toLowerCase();
}

/** The test files that use some functions, the most telling first. A name counts for more when few files use it. */
function usersOf(names: string[], pool: TestFile[]): TestFile[] {
  const users = new Map(names.map((name) => [name, pool.filter(({ words }) => words.has(name)).length]));
  const weightOf = ({ path, words }: TestFile) => {
    const inFileName = wordsOf(posix.basename(path));
    const used = names.filter((name) => words.has(name));
    return sumBy(used, (name) => Number(inFileName.has(name)) + 1 / (users.get(name) ?? 1));
  };

  const weighed = pool
    .map((test) => ({ test, weight: weightOf(test) }))
    .filter(({ weight }) => weight >= LEAST_WEIGHT);
  return sortedBy(weighed, ({ weight }) => -weight).map(({ test }) => test);
}

/** The tests that have the module's name. If those leave out most of its functions, also the tests that use them. */
function testsOf(path: string, sites: Site[], all: TestFile[]): TestFile[] {
  const folder = posix.dirname(path);
  const isNear = (test: TestFile) => posix.dirname(test.path) === folder;
  const pool = all.filter(
    (test) =>
      languageNameOf(test.path) === languageNameOf(path) &&
      test.cases.length > 0 &&
      (!path.endsWith('.go') || isNear(test)),
  );

  const namesakes = pool.filter((test) => stemOf(test.path) === stemOf(path));
  const nearnessOf = (test: TestFile) =>
    isNear(test)
      ? Infinity
      : test.path.split('/').findIndex((name, index) => name !== path.split('/')[index]);
  const nearest = Math.max(...namesakes.map(nearnessOf));
  const named = namesakes.filter((test) => nearnessOf(test) === nearest);
  const names = uniq(sites.map(({ name }) => name));
  const tested = names.filter((name) => named.some(({ words }) => words.has(name)));
  if (tested.length >= names.length / 2 || named.some(isNear)) return named;

  const found = uniq([...named, ...usersOf(names, pool)]);
  // No test names a module's private functions, but a small suite can be run whole.
  if (found.length === 0 && pool.length <= SMALL_SUITE_FILES) return pool;
  return found.slice(0, MOST_TEST_FILES);
}

function hiddenWith(path: string, tests: TestFile[], all: TestFile[]): string[] {
  // A Go package's tests share one scope.
  if (path.endsWith('.go'))
    return all
      .map((test) => test.path)
      .filter((test) => test.endsWith('_test.go') && posix.dirname(test) === posix.dirname(path));

  const hidden = new Set(tests);
  for (const { path: own } of hidden) {
    const name = posix.parse(own).name;
    if (isNamedTest(own) && /\.(java|py)$/.test(own))
      for (const other of all.filter(({ words }) => words.has(name))) hidden.add(other);
  }
  return [...hidden].map((test) => test.path);
}

export async function modulesIn(tree: SetupTree, root: string): Promise<Module[]> {
  const readSyntax = await loadSyntax();
  const paths = [...tree.files.values()]
    .filter(
      ({ path, mode, from }) =>
        isCode(path) && mode.startsWith('100') && 'repository' in from && from.repository === root,
    )
    .map(({ path }) => path)
    .filter((path) => !PERIPHERAL.test(path));
  await tree.load(paths);

  const testFile = (path: string, text: string, tests = text): TestFile => ({
    path,
    text,
    words: wordsOf(tests),
    cases: readSyntax(path, text, (node) => testCasesIn(path, node)),
  });
  const all = await Promise.all(
    paths.filter(isTestFile).map(async (path) => testFile(path, await tree.text(path))),
  );
  const modules: Module[] = [];

  for (const path of paths.filter((each) => !isTestOrTestSetting(each))) {
    const text = (await tree.bytes(path)).toString('utf8');
    if (text.length > LONGEST_SOURCE || GENERATED.test(text)) continue;

    const inline = mayHaveInlineTests(path) ? await splitInlineTests(text) : null;
    const sites = readSyntax(path, text, (node) =>
      sitesIn(path, text, node, (row) => inline?.hasRow(row) ?? false),
    );
    const own = inline?.tests
      ? [testFile(path, text, inline.tests)].filter(({ cases }) => cases.length > 0)
      : [];
    const tests = [...own, ...testsOf(path, sites, all)];
    if (sites.length === 0 || tests.length === 0) continue;

    const isUntested = ({ name }: Site) => Number(!tests.some(({ words }) => words.has(name)));
    modules.push({
      path,
      text,
      sites: sortedBy(sites, isUntested),
      tests,
      hidden: hiddenWith(path, tests, all),
    });
  }
  return sortedBy(modules, ({ path }) => contentKey(path));
}
