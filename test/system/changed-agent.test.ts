import { chmodSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Pause } from '../support/faulty-host.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, sampleFiles, scriptedModel } from '../support/samples.js';
import { commit, git, scratchFolder } from '../support/scratch.js';

const RUN = ['run', '--run-id', 'r', '--yes', '--concurrency', '1', ...BARE];

test('a branch switch that changes a mounted agent stops the run, until the branch is switched back', async () => {
  const pause = new Pause();
  const cli = testProject({
    ...sampleFiles(3, {
      defaults: { agents: ['mine'], reps: 1 },
      arms: { grep: {} },
      agents: { mine: { kind: 'command', command: ['sh', 'agent/main.sh'], mounts: ['agent'] } },
    }),
    'agent/main.sh': `${pause.command()}; . "$(dirname "$0")/answer.sh"`,
    'agent/answer.sh': 'echo src/answer.txt',
  });
  git(cli.root, 'checkout', '--quiet', '-b', 'other');
  commit(cli.root, { 'agent/answer.sh': 'echo elsewhere.txt' });
  git(cli.root, 'checkout', '--quiet', 'main');

  const running = cli.assay(...RUN);
  await pause.reached();
  await pause.passed();
  await pause.reached();
  git(cli.root, 'checkout', '--quiet', 'other');

  const stopped = {
    exitCode: 1,
    stderr: expect.stringMatching(/Stopped: The agent "mine" has changed.*agent is different/),
  };
  expect(await running).toMatchObject(stopped);
  expect(await cli.assay('resume', 'r')).toMatchObject(stopped);

  git(cli.root, 'checkout', '--quiet', 'main');
  await cli.ok('resume', 'r');
  expect(cli.rows('r').map(({ score }) => score)).toEqual([1, 1, 1]);
});

test('a CLI that updates itself stops the run, with both versions', async () => {
  const pause = new Pause();
  const result = JSON.stringify({
    type: 'result',
    subtype: 'success',
    is_error: false,
    result: 'src/answer.txt',
  });
  const program = (version: string) =>
    `#!/bin/sh\n[ "$1" = --version ] && exec echo ${version}\n${pause.command()}; echo '${result}'\n`;
  const folder = scratchFolder({ claude: program('2.0.1'), next: program('2.0.2') });
  for (const name of ['claude', 'next']) chmodSync(join(folder, name), 0o755);

  const config = {
    defaults: { agents: ['claude'], models: ['scripted'], reps: 1 },
    arms: { grep: {} },
    agents: { claude: { kind: 'claude', command: [join(folder, 'claude')] } },
    ...scriptedModel(await testProvider(() => '')),
  };
  const cli = testProject(sampleFiles(3, config), KEY_ENV);

  const running = cli.assay(...RUN);
  await pause.reached();
  renameSync(join(folder, 'next'), join(folder, 'claude'));

  expect(await running).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('was version 2.0.1, and is now 2.0.2'),
  });
  expect(cli.rows('r').map(({ outcome }) => outcome)).toEqual(['spawn_error']);
});
