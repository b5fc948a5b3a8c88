import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { withProject } from '../../bench/project.js';
import { commit, git } from '../support/files.js';
import { keepHistory, keepRun, RELEASE_FOLDER } from './recording.js';

const rules = (condition: string) =>
  `exports.isAdult = function (candidateAge, minimumAge) {\n  return ${condition};\n};\n`;

const tests = (...ages: number[]) =>
  [
    "const assert = require('node:assert');",
    "const { test } = require('node:test');",
    "const { isAdult } = require('../rules.js');",
    ...ages.map((age) => `test('adult at ${age}', () => assert.ok(isAdult(${age}, 18)));`),
  ].join('\n');

const FILES = {
  'package.json': { scripts: { test: 'node --test' } },
  'rules.js': rules('candidateAge > minimumAge'),
  'test/rules.test.js': tests(30),
  'assay/config.json': { behaviours: [{ id: 'edits-rules', changed: 'rules.js' }] },
};

/** Stores a repository, a task from its history, a planted bug, and a run of both with a behaviour. */
export function recordTasks(): Promise<void> {
  return withProject(FILES, async (cli) => {
    const fix = { 'rules.js': rules('candidateAge >= minimumAge'), 'test/rules.test.js': tests(30, 18) };
    commit(cli.root, fix, 'Count the limit itself');

    await cli.ok('generate', '--tasks', '2');
    await cli.ok('run', '--run-id', 'sample', '--agents', 'solution,nothing', '--reps', '1');

    await keepHistory(cli, 'matrix-tasks', 'sample');
    await keepHistory(cli, 'cell-task', `sample/${cli.rows('sample')[0]?.cell ?? ''}`);
    keepRun(cli, 'tasks/run');
    cpSync(join(cli.root, 'assay/tasks/work'), join(RELEASE_FOLDER, 'tasks/work'), { recursive: true });
    git(cli.root, 'bundle', 'create', '--quiet', join(RELEASE_FOLDER, 'tasks/repository.bundle'), 'HEAD');
  });
}
