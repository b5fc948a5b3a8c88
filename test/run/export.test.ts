import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { testProject } from '../support/project.js';
import { sampleFiles } from '../support/samples.js';
import { writeFiles } from '../support/scratch.js';
import { ADDING_TASK, taskFiles } from '../support/task-bench.js';

const TASKS = {
  ...taskFiles('add', ['check: node --test checks/'], ADDING_TASK),
  ...taskFiles('judged', ['rubric_preset: cli-tool']),
};
const TO_HARBOR = ['export', '--tier', 'quick', '--format', 'harbor', '--out', 'out'];

it('writes the tasks that have a check for Harbor, names the others, and replaces only its own folders', async () => {
  const cli = testProject(TASKS);
  const folder = join(cli.root, 'out/add');

  await cli.ok(...TO_HARBOR);
  writeFiles(folder, { stale: '' });
  expect(await cli.json(...TO_HARBOR)).toMatchObject({
    written: ['add'],
    skipped: [{ id: 'judged', reason: 'has no check' }],
  });
  expect(existsSync(join(folder, 'stale'))).toBe(false);

  writeFiles(folder, { 'task.toml': 'mine = true' });
  expect((await cli.assay(...TO_HARBOR)).stderr).toContain('out/add exists, and Assay did not write it');
  expect(readFileSync(join(folder, 'task.toml'), 'utf8')).toBe('mine = true');
});

it.each([
  [['--set', 'sample', '--format', 'harbor'], "is not a set of Assay's own tasks"],
  [['a-run', '--format', 'harbor'], 'takes no run'],
  [['--set', 'sample', '--format', 'atif'], 'writes a whole run'],
])('refuses export %j', async (args, message) => {
  const { exitCode, stderr } = await testProject(sampleFiles(1, {})).assay('export', ...args, '--out', 'out');
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
});
