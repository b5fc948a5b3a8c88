import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { podman } from '../support/engine.js';
import { BASE_IMAGE } from '../support/isolation.js';
import { testProject } from '../support/project.js';
import { BARE, shellAgent } from '../support/samples.js';
import { git, scratchFolder } from '../support/scratch.js';
import { FIX_SCRIPT, jsonLines, sampleRow } from '../support/swe-rows.js';

process.env.ASSAY_TEST_CONTAINERS = '1';

const FLAGS = ['--reps', '1', '--run-id', 'r', ...BARE];

it('runs a SWE-bench row in its own image, by its own script', async () => {
  const { root, row } = sampleRow({ '.gitignore': 'built\n' });
  git(root, 'checkout', '--quiet', row.base_commit);
  const context = scratchFolder({
    Dockerfile: `FROM ${BASE_IMAGE}\nCOPY repo /testbed\nWORKDIR /testbed\nRUN touch built`,
  });
  cpSync(root, join(context, 'repo'), { recursive: true });
  await podman('build', '--quiet', '--tag=localhost/assay-test-row', context);

  const agents = { right: shellAgent(`ls built; ${FIX_SCRIPT}; rm -rf .git`) };
  const rows = jsonLines({ ...row, image: 'localhost/assay-test-row' });
  const cli = testProject({
    'rows.jsonl': rows,
    'assay/config.json': { agents, sandbox: { engine: 'podman' } },
  });
  const { stdout } = await cli.ok(
    'run',
    ...FLAGS,
    '--set',
    'rows.jsonl',
    '--agents',
    'right,solution,nothing',
  );

  expect(Object.fromEntries(cli.rows('r').map((each) => [each.agent, each]))).toMatchObject({
    right: { score: 1, answer: 'built', isolation: 'container', metrics: { files_changed: 1 } },
    solution: { score: 1 },
    nothing: { score: 0, grade_detail: expect.stringContaining('such as "adds"') },
  });
  expect(stdout).not.toContain("benchmark's own");
});
