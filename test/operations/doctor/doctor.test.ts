import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { tarballOf } from '../../support/environment.js';
import { testProject, testProvider } from '../../support/project.js';
import { scriptedModel, shellAgent } from '../../support/samples.js';
import { commit, scratchFolder } from '../../support/scratch.js';

const project = (expected: number) => ({
  'package.json': { dependencies: { lib: 'file:lib.tgz' }, scripts: { test: 'node test.js' } },
  'lib.tgz': tarballOf(scratchFolder(), { name: 'lib' }, { 'index.js': 'module.exports = 42' }),
  'test.js': `require('assert').equal(require('lib'), ${expected}); console.log('all is well');`,
});

it("runs a project's tests in the sandbox with no configuration, and installs nothing again for what init writes", async () => {
  const cli = testProject(project(42));

  const first = await cli.ok('doctor');
  await cli.assay('init');
  const second = await cli.ok('doctor', '--json');

  expect(first.stdout).toMatch(/Detected npm\.[^]*"npm run test" passed[^]*all is well\n\nNo fault\.$/);
  expect(JSON.parse(readFileSync(join(cli.root, 'assay/config.json'), 'utf8'))).toMatchObject({
    environment: { tools: ['node', 'npm'], setup: 'npm install --no-package-lock', test: 'npm run test' },
  });
  expect([first, second].map(({ stderr }) => stderr.includes('The npm install'))).toEqual([true, false]);
  expect(JSON.parse(second.stdout)).toMatchObject({
    passed: true,
    isolation: 'namespace',
    tests: { passed: true },
  });
});

it('names every fault with its cure, calls no model, and exits 1', async () => {
  const provider = await testProvider(() => 'unused');
  const cli = testProject(project(41));
  const agents = { fine: shellAgent('true'), absent: { kind: 'command', command: ['no-such-agent'] } };
  commit(cli.root, { 'assay/config.json': { agents, ...scriptedModel(provider) } });

  const { exitCode, stdout } = await cli.assay('doctor');

  expect(stdout).toMatch(/^ok +agents +fine\nfault +agents +.*"no-such-agent" is not on PATH\. Install it/m);
  expect(stdout).toMatch(/^fault +providers +.*SCRIPTED_KEY/m);
  expect(stdout).toMatch(
    /^fault +tests +"npm run test" failed with exit code 1[^]*42 == 41[^]*\n3 faults\.$/m,
  );
  expect([exitCode, provider.bill.calls]).toEqual([1, 0]);
});
