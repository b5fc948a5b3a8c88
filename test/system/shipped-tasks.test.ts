import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { listFolder } from '../../lib/runtime/sandbox/subject-files.js';
import { findSpecs, SHIPPED_TASKS } from '../../lib/sources/tasks/tiers.js';
import { scratchRepository } from '../support/scratch.js';
import { openTask } from '../support/task-bench.js';

/** Each is the solution with one plausible mistake. */
type WrongSolution = Record<'task' | 'fault' | 'file' | 'right' | 'wrong', string>;

const wrongSolutions = JSON.parse(
  readFileSync(packagePath('test/fixtures/wrong-solutions.json'), 'utf8'),
) as WrongSolution[];
const root = scratchRepository({ 'README.md': 'A project with no tasks of its own.' });
const shipped = findSpecs(SHIPPED_TASKS, 'full').map(({ path }) => path.replace('-spec.md', ''));

describe.each(shipped.map((folder) => [basename(folder), folder]))('%s', (name, folder) => {
  const mistakes = wrongSolutions.filter(({ task }) => task === name);
  const solution: Record<string, string> = {};
  let task: Awaited<ReturnType<typeof openTask>>;

  beforeAll(async () => {
    task = await openTask(root, name);
    expect(await task.prove()).toHaveProperty('tests');

    for (const { path } of await listFolder(join(folder, 'solution'))) {
      solution[path] = readFileSync(join(folder, 'solution', path), 'utf8');
    }
  });

  test('passes with its solution and fails with no change', async () => {
    expect(await task.grade(solution)).toMatchObject({ score: 1, verdict: 'PASS', notes: [] });
    expect(await task.grade({})).toMatchObject({ score: 0, verdict: 'FAIL' });
    expect(mistakes).not.toEqual([]);
  });

  test.each(mistakes)('fails a solution that $fault', async ({ file, right, wrong }) => {
    expect(solution[file]).toContain(right);
    const grade = await task.grade({
      ...solution,
      [file]: solution[file]?.replace(right, () => wrong) ?? '',
    });

    expect(grade).toMatchObject({ score: 0, verdict: 'FAIL' });
    // A mistake that broke every test would not be a plausible one.
    expect(grade.check_output).toMatch(/ pass [1-9]/);
  });
});
