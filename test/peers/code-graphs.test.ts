import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { testProject } from '../support/project.js';
import { git } from '../support/scratch.js';

const ARMS = ['grep', 'bm25', 'codegraph', 'hybrid'];

function exampleFiles(): Record<string, Buffer> {
  const subject = packagePath('node_modules', 'commander');
  const inFolders = ['lib', 'typings'].flatMap((folder) =>
    readdirSync(join(subject, folder)).map((name) => join(folder, name)),
  );
  const paths = ['index.js', 'package.json', 'Readme.md', ...inFolders];

  return {
    ...Object.fromEntries(paths.map((path) => [path, readFileSync(join(subject, path))])),
    'assay/config.json': readFileSync(packagePath('examples', 'config.json')),
    'assay/questions/commander.json': readFileSync(packagePath('examples', 'questions.json')),
  };
}

test('one run compares grep, bm25, the real CodeGraph server and hybrid on the example', async () => {
  const project = testProject(exampleFiles());
  const { stdout } = await project.ok(
    'run',
    '--run-id',
    'four',
    '--arms',
    ARMS.join(),
    '--limit',
    '4',
    '--no-baseline',
  );
  const rows = project.rows('four');
  const graphRows = rows.filter(({ arm }) => arm === 'codegraph');

  expect(rows.map(({ outcome, tool_audit }) => `${outcome} ${tool_audit}`)).toEqual(
    Array(16).fill('ok audited'),
  );
  for (const row of graphRows) expect(row.tools_executed?.[0]).toMatch(/^mcp__codegraph__/);
  expect(graphRows.map(({ answer }) => answer).join()).toMatch(/lib\/\w+\.js/);
  for (const arm of ARMS) expect(stdout).toContain(arm);
  expect(git(project.root, 'status', '--porcelain')).toBe('');
});
