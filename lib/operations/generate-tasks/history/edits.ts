import { range } from 'es-toolkit';
import { git } from '../../../base/git.js';
import { loadSyntax, type SyntaxNode } from '../../../base/syntax.js';
import type { SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import { SetupTree } from '../../../runtime/setup/tree.js';
import { splitInlineTests } from '../../../sources/tasks/inline-tests.js';
import type { Split } from '../../../sources/tasks/split.js';
import { definitionsIn, type Definition } from '../code/definitions.js';
import { isCode, isComment, isDocument, isGoImport } from '../code/kinds.js';
import { holds, linesOf, type Excerpt } from '../code/lines.js';
import { benchmarksIn, testCasesIn, type TestCase } from '../code/test-cases.js';

/** What a change does to one file. */
export interface FileEdit {
  path: string;
  isNew: boolean;
  before: string;
  after: string;
  /** The rows of `after` that are new. */
  added: number[];
  /** Those, and the rows at which lines were removed. */
  touched: number[];
}

export interface SourceEdit extends FileEdit {
  definitions: Definition[];
  earlierDefinitions: Definition[];
}

export interface TestEdit extends FileEdit {
  cases: TestCase[];
  benchmarks: Excerpt[];
}

/** A change, without its documents. A Rust file may be both source and test. */
export interface Edits {
  tree: SetupTree;
  sources: SourceEdit[];
  tests: TestEdit[];
}

export function addedCode(edits: FileEdit[]): string[] {
  return edits.flatMap(({ after, added }) => {
    const lines = linesOf(after);
    return added.map((row) => lines[row] ?? '').filter((line) => !isComment(line));
  });
}

/** Whether the change to a test file is to its benchmarks, and otherwise only to imports, comments and blank lines. */
export function isOnlyBenchmarks({ after, touched, benchmarks }: TestEdit): boolean {
  const lines = linesOf(after);
  const isInOne = (row: number) => benchmarks.some((benchmark) => holds(benchmark, row));
  const isIdle = (line = '') => isComment(line) || isGoImport(line) || /^\s*(package \w+|\))?\s*$/.test(line);
  return touched.some(isInOne) && touched.every((row) => isInOne(row) || isIdle(lines[row]));
}

async function rowsChanged(before: SubjectFile | undefined, after: SubjectFile, text: string) {
  if (!before || !('repository' in after.from)) {
    const added = range(linesOf(text.trimEnd()).length);
    return { added, touched: added };
  }

  const flags = ['--unified=0', '--no-color', '--no-ext-diff', '--no-textconv', '--ignore-space-change'];
  const diff = await git(after.from.repository, ['diff', ...flags, before.hash, after.hash]);
  const hunks = [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].map(([, start, count = 1]) => ({
    row: Number(start) - 1,
    count: Number(count),
  }));
  const added = hunks.flatMap(({ row, count }) => range(row, row + count));
  return { added, touched: [...added, ...hunks.filter(({ count }) => count === 0).map(({ row }) => row)] };
}

function keepingRows<Edit extends FileEdit>(edit: Edit, isKept: (row: number) => boolean): Edit {
  return { ...edit, added: edit.added.filter(isKept), touched: edit.touched.filter(isKept) };
}

export async function editsOf({ fixture, finished, checks, solution, inlineTests }: Split): Promise<Edits> {
  const [earlier, tree, readSyntax] = await Promise.all([
    SetupTree.of(fixture),
    SetupTree.of(finished),
    loadSyntax(),
  ]);
  const files = [...checks, ...solution.filter(({ path }) => !isDocument(path))];
  await Promise.all([earlier, tree].map((each) => each.load(files.map(({ path }) => path))));
  const edits: Edits = { tree, sources: [], tests: [] };

  for (const file of files) {
    const { path } = file;
    const [before, after] = [await earlier.text(path), await tree.text(path)];
    const edit = {
      path,
      isNew: !earlier.files.has(path),
      before,
      after,
      ...(await rowsChanged(earlier.files.get(path), file, after)),
    };
    const parsed = <Found>(text: string, read: (path: string, root: SyntaxNode) => Found[]) =>
      isCode(path) ? readSyntax(path, text, (root) => read(path, root)) : [];

    const isTestRow = Object.hasOwn(inlineTests, path)
      ? (await splitInlineTests(after)).hasRow
      : () => checks.includes(file);
    const test = keepingRows(edit, isTestRow);
    const source = keepingRows(edit, (row) => !isTestRow(row));

    if (checks.includes(file) || test.touched.length > 0)
      edits.tests.push({
        ...test,
        cases: parsed(after, testCasesIn),
        benchmarks: parsed(after, benchmarksIn),
      });
    if (!checks.includes(file) && source.touched.length > 0) {
      const definitions = parsed(after, definitionsIn).filter(({ first }) => !isTestRow(first));
      edits.sources.push({ ...source, definitions, earlierDefinitions: parsed(before, definitionsIn) });
    }
  }
  return edits;
}
