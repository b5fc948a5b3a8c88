import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { testProject } from '../support/project.js';
import { git } from '../support/scratch.js';
import { programOf } from './places.js';

const ARMS = ['grep', 'bm25', 'codegraph', 'graphify', 'hybrid'];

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

test('one run compares grep, bm25, the real CodeGraph and Graphify servers, and hybrid on the example', async () => {
  const project = testProject(exampleFiles(), {
    PATH: `${dirname(programOf('graphify'))}:${process.env.PATH}`,
  });
  const { stdout } = await project.ok(
    'run',
    '--run-id',
    'graphs',
    '--arms',
    ARMS.join(),
    '--limit',
    '4',
    '--no-baseline',
  );
  const rows = project.rows('graphs');

  expect(rows.map(({ outcome, tool_audit }) => `${outcome} ${tool_audit}`)).toEqual(
    Array(20).fill('ok audited'),
  );
  for (const graph of ['codegraph', 'graphify']) {
    const graphRows = rows.filter(({ arm }) => arm === graph);
    for (const row of graphRows) expect(row.tools_executed?.[0]).toMatch(`mcp__${graph}__`);
    expect(graphRows.map(({ answer }) => answer).join()).toMatch(/lib\/\w+\.js/);
  }
  for (const arm of ARMS) expect(stdout).toContain(arm);
  expect(git(project.root, 'status', '--porcelain')).toBe('');
});
