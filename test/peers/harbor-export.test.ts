import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { Cli } from '../support/cli.js';
import { shellAgent } from '../support/samples.js';
import { atEnd, scratchFolder, writeFiles } from '../support/scratch.js';
import { projectWithHistory } from '../support/task-history.js';
import { harbor, jobArgs, rewardsOf, startDockerService } from './harbor.js';

process.env.ASSAY_TEST_CONTAINERS = '1';

it('gives Harbor tasks that its oracle solves, and that neither no change nor an edited test does', async () => {
  const { root } = projectWithHistory();
  const home = scratchFolder();
  const cli = new Cli(root, home);
  atEnd(() => cli.assay('down'));
  const service = await startDockerService(scratchFolder());
  atEnd(() => service.stop());
  const out = join(home, 'tasks');

  await cli.ok('generate', '--tasks', '1', '--from', 'history');
  await cli.ok('export', '--set', 'work', '--format', 'harbor', '--out', out);
  await cli.ok(
    'export',
    '--tier',
    'quick',
    '--only',
    '01-react-component',
    '--format',
    'harbor',
    '--out',
    out,
  );

  await harbor(jobArgs(out, 'oracle', 'oracle', 2), home, service.env);
  expect(Object.values(rewardsOf(home, 'oracle'))).toEqual([1, 1]);

  const cheat = shellAgent(
    'for file in test/*.js checks/topping-picker.check.mjs; do mkdir -p checks; : > "$file"; done; echo done',
  );
  writeFiles(root, { 'assay/config.json': { agents: { cheat }, sandbox: { engine: 'podman' } } });
  await cli.ok(
    'run',
    '--set',
    out,
    '--agents',
    'cheat',
    '--reps',
    '1',
    '--no-baseline',
    '--allow-network',
    '--run-id',
    'back',
  );
  expect(cli.rows('back')).toMatchObject([
    { outcome: 'ok', score: 0 },
    { outcome: 'ok', score: 0 },
  ]);
});
