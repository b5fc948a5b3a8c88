import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { storedLayers, tarballOf } from '../support/environment.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, sampleFiles, scriptedModel, shellAgent } from '../support/samples.js';
import { commit, scratchFolder, writeFiles } from '../support/scratch.js';
import { taskFiles } from '../support/task-bench.js';

it('gives the agent and the check one environment, keeps it out of the patch, and fails only the agent over its limit', async () => {
  const tools = scratchFolder({ 'own-tool': '#!/bin/sh\necho "$GREETING"' });
  chmodSync(join(tools, 'own-tool'), 0o755);
  const task = taskFiles(
    'greet',
    ['check: test "$(cat out.txt)" = "$(own-tool; node -p "require(\'lib\')")"'],
    {
      'fixture/package.json': { dependencies: { lib: 'file:lib.tgz' } },
      'fixture/lib.tgz': tarballOf(scratchFolder(), { name: 'lib' }, { 'index.js': 'module.exports = 42' }),
      'solution/out.txt': 'hello\n42\n',
    },
  );
  const work =
    '{ own-tool; node -p "require(\'lib\')"; } > out.txt; echo "module.exports = 0" > node_modules/lib/index.js';
  const hog =
    'node -e "for (const held = []; held.length < 99; ) held.push(Buffer.alloc(1e7, 1)); setTimeout(() => {}, 9000)"';
  const config = {
    agents: { modest: shellAgent(work), greedy: shellAgent(`${work}; ${hog}; echo done`) },
    environment: { tools: ['own-tool'], env: { GREETING: 'hello' }, limits: { memoryMb: 200 } },
  };
  const cli = testProject(
    { ...task, 'assay/config.json': config },
    { PATH: `${tools}:${process.env.PATH ?? ''}` },
  );

  await cli.ok('run', '--tier', 'quick', '--agents', 'modest,greedy', '--run-id', 'both', '--yes', ...BARE);
  await cli.ok('gc');

  expect(cli.rows('both').toSorted((a, b) => a.agent.localeCompare(b.agent))).toMatchObject([
    { outcome: 'no_result', error: 'The agent was ended for using over 200 MB of memory, its limit.' },
    { outcome: 'ok', score: 1, notes: [] },
  ]);
  const shown = (await cli.ok('show', 'both', 'greet~project~modest')).stdout;
  expect(shown).toContain('b/out.txt');
  expect(shown).not.toContain('node_modules');
  expect(storedLayers(cli.root)).toHaveLength(1);
});

it('stops before any spend at a missing toolchain, but not for a run that has no shell or that began without one', async () => {
  const provider = await testProvider(() => 'src/answer.txt');
  const config = {
    defaults: { agents: ['api'], models: ['scripted'], reps: 1 },
    arms: { reads: {}, runs: { allowedTools: ['Bash'] } },
    ...scriptedModel(provider),
  };
  const cli = testProject(sampleFiles(1, config), KEY_ENV);
  const run = (id: string, arm: string) => cli.assay('run', '--run-id', id, '--arms', arm, '--yes', ...BARE);

  commit(cli.root, {});
  expect((await run('older', 'runs')).exitCode).toBe(0);
  const { environments, ...older } = JSON.parse(
    readFileSync(cli.runFile('older', 'run.json'), 'utf8'),
  ) as Record<string, unknown>;
  writeFileSync(cli.runFile('older', 'run.json'), JSON.stringify(older));
  writeFiles(cli.root, { 'assay/config.json': { ...config, environment: { tools: ['no-such-toolchain'] } } });

  const refused = await run('shell', 'runs');
  expect([refused.exitCode, provider.bill.calls]).toEqual([1, 1]);
  expect(refused.stderr).toContain('"no-such-toolchain" is not on PATH');
  expect((await run('older', 'runs')).exitCode).toBe(0);
  expect((await run('no-shell', 'reads')).exitCode).toBe(0);
});
