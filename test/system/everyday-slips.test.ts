import { expect, test } from '@jest/globals';
import { until } from '../support/cli.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, callingAgent, KEY_ENV, sampleFiles, scriptedModel } from '../support/samples.js';
import { commit, git } from '../support/scratch.js';

/** A repository whose last commit fixes a function, with this test. */
function withFix(files: object, check: string) {
  const cli = testProject({
    'package.json': { scripts: { test: 'node --test' } },
    'sum.js': 'exports.sum = () => 0;\n',
    ...files,
  });
  commit(cli.root, {
    'sum.js': 'exports.sum = (a, b) => a + b;\n',
    'test/sum.test.js': `require('node:test')('adds', async () => {\n  ${check}\n});\n`,
  });
  return cli;
}

test('generate stops at once for a tool that is not installed', async () => {
  const cli = withFix({ 'assay/config.json': { environment: { tools: ['no-such-tool'] } } }, '');
  const { exitCode, stdout, stderr } = await cli.assay('generate', '--tasks', '3');

  expect([exitCode, stdout]).toEqual([1, '']);
  expect(stderr).toContain('"no-such-tool" is not on PATH');
});

test('generate shows what it is trying while a test is slow, and says how to go on after Ctrl-C', async () => {
  const cli = withFix({}, 'await new Promise((resolve) => setTimeout(resolve, 60_000));');
  const generating = cli.spawn(['generate', '--tasks', '3']);
  let said = '';
  generating.stderr.on('data', (text) => (said += String(text)));

  await until(() => /0 of 3 tasks, .* Trying: /.test(said));
  generating.kill('SIGINT');
  expect(await generating).toMatchObject({
    exitCode: 130,
    stderr: expect.stringContaining('the same command goes on'),
  });
});

test('an edit that is committed already gets the revision to compare with', async () => {
  const cli = testProject({ ...sampleFiles(1, {}), 'CLAUDE.md': 'Be long.\n' });
  const before = git(cli.root, 'rev-parse', '--short', 'HEAD');
  commit(cli.root, { 'CLAUDE.md': 'Be brief.\n' });
  commit(cli.root, { 'src/other.txt': '' });

  expect((await cli.assay('run', '--against', 'HEAD')).stderr).toContain(`give --against ${before}.`);
});

test('a halted run is not resumed without its key, so no cell is voided', async () => {
  const provider = await testProvider(() => 'src/answer.txt');
  const defaults = { agents: ['caller'], models: ['scripted'], reps: 1 };
  const config = {
    agents: { caller: callingAgent() },
    arms: { grep: {} },
    defaults,
    ...scriptedModel(provider),
  };
  const cli = testProject(sampleFiles(2, config));
  const flags = ['--run-id', 'half', '--max-cells', '1', '--allow-partial', '--yes', ...BARE];
  expect((await cli.spawn(['run', ...flags], KEY_ENV)).exitCode).toBe(2);

  expect(await cli.assay('resume')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('needs SCRIPTED_KEY'),
  });
  expect(cli.rows('half')).toMatchObject([{ outcome: 'ok' }]);
});
