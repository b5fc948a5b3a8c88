import { expect, test } from '@jest/globals';
import { scratchRepository, type Files } from '../../support/scratch.js';
import { openTask, taskFiles } from '../../support/task-bench.js';

const FILES = { 'fixture/old': 'old', 'solution/new': 'new' };

async function prove(frontMatter: string[], files: Files = {}) {
  return (
    await openTask(scratchRepository(taskFiles('a', frontMatter, { ...FILES, ...files })), 'a')
  ).prove();
}

test.each([
  [['check: true'], 'check', 'passes with no change'],
  [['check: false'], 'check', 'on the solution the check failed'],
  [['check: no-such-runner'], 'check', 'could not run'],
  [['check: sleep 600', 'check_seconds: 0.2'], 'check', 'was ended after 0.2 s'],
  [['check: cat new', 'check_report: r.xml'], 'check_report', 'no passed test in r.xml'],
])('finds the flaw in %j', async (frontMatter, field, problem) => {
  expect(await prove(frontMatter)).toMatchObject({
    flaw: { field, problem: expect.stringContaining(problem) },
  });
});

test('a solution can delete files', async () => {
  expect(await prove(['check: test ! -e old', 'solution_deletes: [old]'])).toEqual({ tests: [] });
});

test('a task about test configuration must say that it is editable', async () => {
  const files = { 'solution/jest.config.js': '' };
  const check = 'check: cat jest.config.js';

  expect(await prove([check], files)).toMatchObject({
    flaw: { advice: expect.stringMatching(/jest\.config\.js.*"editable"/) },
  });
  expect(await prove([check, 'editable: [jest.config.js]'], files)).toEqual({ tests: [] });
});

test("a test-first task is flawed when its solution's tests cannot run", async () => {
  const frontMatter = ['check: cat new', 'requires_tdd_mode: true', 'test_command: no-such-runner {files}'];
  expect(await prove(frontMatter, { 'solution/a.test.js': '' })).toMatchObject({
    flaw: { field: 'requires_tdd_mode' },
  });
});
