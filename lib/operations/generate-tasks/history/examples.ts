/** The new cases of a change's tests, which say what is wanted and not how to do it. */
import { dropWhile, range } from 'es-toolkit';
import { isTestConfiguration } from '../../../sources/tasks/test-files.js';
import { isCode, isComment, isGoImport, isImport } from '../code/kinds.js';
import { around, asCode, holds, linesOf, quoteRows, rowsOf } from '../code/lines.js';
import { caseNamed, type TestCase } from '../code/test-cases.js';
import type { TestEdit } from './edits.js';

const DOCSTRING = /(?<=:\r?\n)[ \t]+r?"""[^]*?"""/g;
const MOST_LINES = 160;
const LONGEST_WHOLE_CASE = 40;
const MOST_OTHER_LINES = 50;
const MOST_UNCHANGED_CASES = 3;

export interface Examples {
  blocks: string[];
  /** The cases that there is no room for. */
  unshown: string[];
}

/** Of a long case: its set-up, what changed, and its end, which is where a table is checked. */
function rowsToShow(test: TestCase, { touched }: TestEdit): number[] {
  if (test.last - test.first < LONGEST_WHOLE_CASE) return rowsOf(test);

  const changed = touched.filter((row) => holds(test, row)).flatMap((row) => around(row, 4));
  const rows = new Set([...around(test.first, 10), ...changed, ...around(test.last, 15)]);
  return [...rows].filter((row) => holds(test, row)).slice(0, MOST_LINES);
}

/** A comment or a docstring in a test often explains the fix. Go's examples keep their expected output in comments. */
function commentRows({ path, after }: TestEdit): Set<number> {
  if (!isCode(path) || after.includes('// Output:')) return new Set();

  const lines = linesOf(
    path.endsWith('.py') ? after.replace(DOCSTRING, (text) => text.replace(/^/gm, '#')) : after,
  );
  return new Set(range(lines.length).filter((row) => isComment(lines[row] ?? '')));
}

/** New rows outside any case, such as those of a table, a helper or expected output. */
function otherRows({ path, after, added, cases }: TestEdit, comments: Set<number>): number[] {
  const lines = linesOf(after);
  const isOutside = (row: number) => !cases.some((test) => holds(test, row));
  const isBoilerplate = (line: string) =>
    isImport(line) || (path.endsWith('.go') && isGoImport(line)) || /^\s*(#\[test|describe\()/.test(line);
  const hasContent = (line = '') => /\w/.test(line) && !isBoilerplate(line);

  const rows = added.filter((row) => isOutside(row) && !comments.has(row) && hasContent(lines[row]));
  // The lines before a row are left out where they only close what came earlier.
  const withContext = (row: number) => dropWhile(around(row, 2), (near) => !/\w/.test(lines[near] ?? ''));
  return [...new Set(rows.flatMap(withContext))].filter(isOutside).slice(0, MOST_OTHER_LINES);
}

/** The changed cases that fail with no change. If there are none, only the data of the failing ones has changed. */
function casesToShow(tests: TestEdit[], failToPass: string[]): Set<TestCase> {
  const all = tests.flatMap(({ cases }) => cases);
  const failing = new Set(failToPass.flatMap((name) => caseNamed(name, all) ?? []));
  const changed = tests.flatMap(({ cases, touched }) =>
    cases.filter((test) => touched.some((row) => holds(test, row))),
  );

  const choices = [
    changed.filter((test) => failing.has(test)),
    [...failing].slice(0, MOST_UNCHANGED_CASES),
    changed,
  ];
  return new Set(choices.find(({ length }) => length > 0));
}

function quoteWithout(comments: Set<number>, { path, after }: TestEdit, rows: number[]): string {
  const lines = linesOf(after);
  const kept = range(lines.length).filter((row) => !comments.has(row));
  const moved = new Map(kept.map((row, index) => [row, index]));
  return quoteRows(
    path,
    kept.map((row) => lines[row]).join('\n'),
    rows.flatMap((row) => moved.get(row) ?? []),
  );
}

export function examplesOf(tests: TestEdit[], failToPass: string[]): Examples {
  const wanted = casesToShow(tests, failToPass);
  const examples: Examples = { blocks: [], unshown: [] };
  const withCases = tests.filter(({ cases }) => cases.some((test) => wanted.has(test)));
  const data = tests.filter(
    ({ path, cases, after }) => cases.length === 0 && !isTestConfiguration(path) && !after.includes('\0'),
  );
  let room = MOST_LINES;

  for (const edit of [...withCases, ...data]) {
    const comments = commentRows(edit);
    const rows = room > 0 ? otherRows(edit, comments) : [];

    for (const test of edit.cases.filter((each) => wanted.has(each))) {
      const own = rowsToShow(test, edit).filter((row) => !comments.has(row));
      if (own.length > room) {
        examples.unshown.push([...test.groups, test.name].join(' > '));
        continue;
      }
      rows.push(...test.groupRows, ...own);
      room -= own.length;
    }

    if (edit.cases.length === 0) room -= rows.length;
    if (rows.length > 0)
      examples.blocks.push(`From ${asCode(edit.path)}:\n\n${quoteWithout(comments, edit, rows)}`);
  }
  return examples;
}
