import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { parse } from 'yaml';
import { packagePath } from '../../lib/base/package-paths.js';
import { chooseArms } from '../../lib/engine/planner/choose-arms.js';
import { rehearsalItems } from '../../lib/engine/planner/rehearsal.js';
import { WORKING_TREE } from '../../lib/engine/planner/setup/reader.js';
import { openProject } from '../../lib/storage/project/project.js';
import { testProject, testProvider } from '../support/project.js';
import { addRichSetup, RICH_SETUP } from '../support/rich-setup.js';
import { KEY, PRICE, sampleFiles } from '../support/samples.js';
import { commit, git, scratchFolder } from '../support/scratch.js';

const MODEL = 'claude-sonnet-4-6';
const recipe = parse(readFileSync(packagePath('examples', 'github-actions.yml'), 'utf8')) as {
  jobs: { measure: { steps: { name?: string; run?: string }[] } };
};
const scriptOf = (name: string) =>
  recipe.jobs.measure.steps.find((step) => step.name === name)?.run ?? 'false';

const provider = await testProvider(({ body }) =>
  JSON.stringify(body).includes('never-answer') ? 'No.' : 'src/answer.txt',
);

function teamRepository() {
  const cli = testProject(
    sampleFiles(6, {
      defaults: { agents: ['claude'], models: [MODEL], reps: 1 },
      providers: { local: provider.config('anthropic', 'ANTHROPIC_API_KEY') },
      models: { [MODEL]: { provider: 'local', price: PRICE } },
    }),
  );
  const runner = scratchFolder({
    'bin/assay': `#!/bin/sh\nexec node '${packagePath('dist/client/main.js')}' "$@"\n`,
  });
  chmodSync(join(runner, 'bin/assay'), 0o755);

  /** Runs a step of the recipe as GitHub does. */
  const step = (name: string, secrets = {}) =>
    execa('bash', ['-e', '-c', scriptOf(name)], {
      cwd: cli.root,
      env: {
        ...cli.env,
        ...secrets,
        PATH: `${runner}/bin:${process.env.PATH}`,
        RUNNER_TEMP: runner,
        GITHUB_OUTPUT: join(runner, 'output'),
        GITHUB_STEP_SUMMARY: join(runner, 'summary'),
      },
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    });
  return { cli, runner, step, written: (name: string) => readFileSync(join(runner, name), 'utf8') };
}

test('an ordinary pull request is green with no key, even when a hook, a server and the settings are broken', async () => {
  const { cli, step, written } = teamRepository();
  addRichSetup(cli.root);
  commit(cli.root, {
    'scripts/hook.sh': 'exit 2\n',
    '.mcp.json': { mcpServers: { gone: { command: 'no-such-server' } } },
    '.gemini/settings.json': '{',
  });
  commit(cli.root, { 'src/answer.txt': 'more widgets\n', 'docs/other.md': 'Nothing imports this.\n' });

  expect(await step('Look for a change to the set-up')).toMatchObject({ exitCode: 0 });
  expect(written('output')).toBe('changes=0\n');
  expect(existsSync(join(cli.root, '.assay/runs'))).toBe(false);
});

test('a pull request that harms an imported file is red, and has its reports', async () => {
  const { cli, runner, step, written } = teamRepository();
  commit(cli.root, { 'CLAUDE.md': '@docs/rules.md\n', 'docs/rules.md': 'Be brief.\n' });
  commit(cli.root, { 'docs/rules.md': 'Follow the never-answer rule.\n' });

  await step('Look for a change to the set-up');
  expect(written('output')).toBe('changes=1\n');
  expect(await step('Measure the change', { ANTHROPIC_API_KEY: KEY })).toMatchObject({ exitCode: 3 });

  expect(await step('Write the reports')).toMatchObject({ exitCode: 0 });
  expect(written('summary')).toContain('Reject current');
  expect(readdirSync(join(runner, 'reports'))).toEqual(['comment.md', 'junit.xml', 'report.html']);
});

test("the recipe's look finds the removal of any one file of a set-up", async () => {
  const { root } = teamRepository().cli;
  addRichSetup(root);
  const [, agent = '', arm = ''] =
    /--agents (\S+) --arms (\S+)/.exec(scriptOf('Look for a change to the set-up')) ?? [];
  const missed = [];

  for (const file of Object.keys(RICH_SETUP)) {
    git(root, 'rm', '--quiet', file);
    const options = { agents: [agent], arms: [arm], against: 'HEAD' };
    const choosing = chooseArms(await openProject({ repo: root }), rehearsalItems(), options, WORKING_TREE);
    if (!(await choosing.catch(() => null))?.changes?.length) missed.push(file);
    git(root, 'reset', '--quiet', '--hard');
  }
  expect(missed).toEqual([]);
});
