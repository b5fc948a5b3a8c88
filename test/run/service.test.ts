import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { processesWith } from '../../lib/base/processes.js';
import { Cli, until } from '../support/cli.js';
import { testProject } from '../support/project.js';
import { sampleFiles, shellAgent } from '../support/samples.js';
import { scratchFolder } from '../support/scratch.js';

function project(script: string) {
  const config = { defaults: { agents: ['script'] }, agents: { script: shellAgent('true') } };
  const check = {
    arms: { grep: { backend: 'slow' } },
    backends: { slow: { mcp: { command: 'sh', args: ['-c', script] } } },
  };
  return testProject(sampleFiles(1, { ...config, ...check }));
}

it('leaves no process behind when a run is refused', async () => {
  const cli = project('exit 1');

  expect(await cli.assay('run', '--arms', 'none-such')).toMatchObject({ exitCode: 1 });
  await until(() => processesWith(`HOME=${String(cli.env.HOME)}`).length === 0, 5000);
  expect(existsSync(join(cli.root, '.assay', 'service.json'))).toBe(false);
});

it('leaves nothing in a folder that is no project', async () => {
  const cli = new Cli(scratchFolder(), scratchFolder());

  expect(await cli.assay('run')).toMatchObject({ exitCode: 1 });
  expect(readdirSync(cli.root)).toEqual([]);
});

it('ends the worker that it started ahead when the command is killed while it plans', async () => {
  const cli = project('sleep 20');
  const command = cli.spawn(['run'], { MARK: cli.root });
  const marked = () => processesWith(`MARK=${cli.root}`);

  await until(() => existsSync(join(cli.root, '.assay', 'service.log')) && marked().length >= 2);
  command.kill('SIGKILL');

  await until(() => marked().length === 0, 15_000);
  expect(existsSync(join(cli.root, '.assay', 'service.json'))).toBe(false);
});

it('keeps histories for 90 days', async () => {
  const { stdout } = await project('exit 1').ok(
    'temporal',
    'operator',
    'namespace',
    'describe',
    '-n',
    'default',
    '-o',
    'json',
  );

  expect(stdout).toContain(`"workflowExecutionRetentionTtl": "${90 * 24 * 3600}s"`);
});
