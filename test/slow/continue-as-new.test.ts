import { expect, it } from '@jest/globals';
import { testProject } from '../support/project.js';
import { BARE, sampleFiles, shellAgent } from '../support/samples.js';

const defaults = { agents: ['script'], reps: 1, concurrency: 16 };

it('continues as new after 500 cells, and runs every cell once', async () => {
  const cli = testProject(
    sampleFiles(505, { defaults, arms: { grep: {} }, agents: { script: shellAgent('echo src/answer.txt') } }),
  );
  await cli.ok('run', '--run-id', 'long', ...BARE);
  const { stdout } = await cli.ok('temporal', 'workflow', 'list', '--query', 'WorkflowType="matrix"');

  expect(stdout).toMatch(/Completed[^]*ContinuedAsNew/);
  expect(cli.rows('long').map(({ attempts }) => attempts.length)).toEqual(Array(505).fill(1));
}, 400_000);
