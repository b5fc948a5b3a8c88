import { chmodSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { findProgram } from '../../lib/base/find-program.js';
import { processesWith } from '../../lib/base/processes.js';
import { cliOf, NEEDLE_PROJECT } from '../real-agents/clis.js';
import { until, type Cli } from '../support/cli.js';
import { podman } from '../support/engine.js';
import { tarballOf } from '../support/environment.js';
import { BASE_IMAGE, IN_CONTAINER, MINIMAL_IMAGE } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, PRICE, sampleFiles, shellAgent } from '../support/samples.js';
import { scratchFolder, writeFiles, type Files } from '../support/scratch.js';
import { taskFiles } from '../support/task-bench.js';

process.env.ASSAY_TEST_CONTAINERS = '1';

const { sandbox } = IN_CONTAINER;

function programs(files: Record<string, string>): string {
  const folder = scratchFolder(files);
  for (const name of Object.keys(files)) chmodSync(join(folder, name), 0o755);
  return folder;
}

/** Variables under which bubblewrap is found and refused, as on a host with no user namespaces. */
function withoutNamespaces() {
  const refusing = programs({ bwrap: '#!/bin/sh\necho "bwrap: not permitted" >&2; exit 1' });
  const cache = scratchFolder();
  symlinkSync(join(process.env.ASSAY_CACHE_DIR ?? '', 'temporal'), join(cache, 'temporal'));
  return { PATH: `${refusing}:${process.env.PATH ?? ''}`, ASSAY_CACHE_DIR: cache };
}

async function doctor(cli: Cli) {
  const { exitCode, stdout, stderr } = await cli.assay('doctor');
  return { exitCode, text: stdout.replace(/\s+/g, ' '), stderr };
}

const doctorOf = (environment: object, files: Files = {}) =>
  doctor(
    testProject({
      'a.txt': '',
      'assay/config.json': { sandbox: { engine: 'podman' }, environment },
      ...files,
    }),
  );

it("stands in for missing namespaces with the detected toolchain's image, and grades a task there with no consent", async () => {
  const task = taskFiles('answer', ['check: test "$(cat out.txt)" = "$(node -p "require(\'lib\')")"'], {
    'fixture/package.json': {
      dependencies: { lib: 'file:lib.tgz' },
      scripts: { prepare: 'echo 2 > node_modules/two' },
    },
    'fixture/lib.tgz': tarballOf(scratchFolder(), { name: 'lib' }, { 'index.js': 'module.exports = 42' }),
    'solution/out.txt': '42\n',
  });
  const agents = { right: shellAgent('node -p "require(\'lib\') / 2 * $(cat node_modules/two)" > out.txt') };
  const cli = testProject(
    { ...task, 'assay/config.json': { agents, sandbox: { engine: 'podman' } } },
    withoutNamespaces(),
  );

  await cli.ok('run', '--tier', 'quick', '--agents', 'right', '--run-id', 'task', ...BARE);

  expect(cli.rows('task')).toMatchObject([{ isolation: 'container', outcome: 'ok', score: 1, notes: [] }]);
});

it('falls back to a copy, with a warning, only where the container stands in and its image cannot be had', async () => {
  const files = { 'package.json': { scripts: { test: 'true' } }, '.nvmrc': '99' };
  const standIn = await doctor(
    testProject({ ...files, 'assay/config.json': { sandbox: { engine: 'podman' } } }, withoutNamespaces()),
  );
  const asked = await doctor(
    testProject({ ...files, 'assay/config.json': { sandbox } }, withoutNamespaces()),
  );

  expect(standIn.text).toMatch(
    /under copy isolation.*private copies.*podman has no image node:99-bookworm.*" passed/,
  );
  expect(asked.text).toMatch(
    /fault environment podman has no image node:99-bookworm.*"environment\.image".*blocked/,
  );
  expect([standIn.exitCode, asked.exitCode]).toEqual([0, 1]);
});

it("builds a devcontainer's Dockerfile from committed files without the hidden tests, and adds the git that it lacks", async () => {
  const { exitCode, text } = await doctorOf(
    {
      devcontainer: '.devcontainer/devcontainer.json',
      test: 'echo found $(ls -A /copied) $(cat /built) $WHERE && git status',
    },
    {
      'assay/tasks/quick/hidden.txt': '',
      'app.js': '',
      '.devcontainer/Dockerfile': `FROM ${MINIMAL_IMAGE}\nARG WORD\nRUN echo $WORD > /built\nCOPY . /copied\nUSER nobody\n`,
      '.devcontainer/devcontainer.json': `// A comment
        { "build": { "dockerfile": "Dockerfile", "context": "..", "args": { "WORD": "argument" } }, "features": {},
          "containerEnv": { "WHERE": "\${containerWorkspaceFolder}/a", "TOKEN": "\${localEnv:TOKEN}" }, }`,
    },
  );

  expect(text).toContain('found .devcontainer a.txt app.js argument /sandbox/workspace/a');
  expect(text).toMatch(/"features" and "TOKEN" will not be applied.*copies today's source/);
  expect(exitCode).toBe(0);
});

it.each<[string, object, Files, RegExp]>([
  [
    'an image that cannot be built',
    { dockerfile: 'Dockerfile' },
    { Dockerfile: `FROM ${BASE_IMAGE}\nRUN echo no such package; exit 3` },
    /podman could not build the image of Dockerfile\. Correct it\..* no such package/,
  ],
  [
    'a Dockerfile that is not there',
    { dockerfile: 'Dockerfil' },
    {},
    /config\.json:\d+ environment\.dockerfile: there is no file/,
  ],
  [
    'a toolchain that the image lacks',
    { image: BASE_IMAGE },
    { 'go.mod': '' },
    /has no "go".*"environment\.dockerfile"/,
  ],
])('names %s', async (_, environment, files, message) => {
  expect(await doctorOf(environment, files)).toMatchObject({
    exitCode: 1,
    text: expect.stringMatching(message),
  });
});

it('stops a run, with its last lines and the fix, at an engine that is not running', async () => {
  const config = {
    agents: { idle: shellAgent('true') },
    sandbox: { engine: 'docker' },
    environment: { image: BASE_IMAGE },
  };
  const cli = testProject(sampleFiles(1, config), { DOCKER_HOST: `unix://${scratchFolder()}/none.sock` });

  const { exitCode, stderr } = await cli.assay('run', '--agents', 'idle', '--yes', ...BARE);

  expect(stderr).toMatch(/environment\.image: docker does not answer\. Start Docker Desktop.*\n.*none\.sock/);
  expect(exitCode).toBe(1);
});

it('installs the Linux build of an agent whose install on the host does not start in the image', async () => {
  const codex = cliOf('codex');
  const provider = await testProvider(
    ({ messages }) =>
      messages.find(({ role }) => role === 'tool')?.text ?? { toolCalls: [codex.grep('needle')] },
  );
  const onlyOnHost = programs({ codex: `#!/bin/sh\nexec ${realpathSync(findProgram('codex') ?? '')} "$@"` });
  const config = {
    ...IN_CONTAINER,
    defaults: { agents: ['codex'], models: [codex.model], reps: 1 },
    arms: { grep: {} },
    providers: { local: provider.config(codex.api, 'SCRIPTED_KEY') },
    models: { [codex.model]: { provider: 'local', price: PRICE } },
  };
  const certificates = { NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
  const cli = testProject(
    { ...NEEDLE_PROJECT, 'assay/config.json': config },
    { ...KEY_ENV, ...certificates, PATH: `${onlyOnHost}:${process.env.PATH ?? ''}` },
  );

  const { stderr } = await cli.ok('run', '--run-id', 'linux', '--yes', ...BARE);

  expect(stderr).toMatch(/The install of @openai\/codex@\d/);
  expect(cli.rows('linux')).toMatchObject([{ isolation: 'container', outcome: 'ok', score: 1 }]);
});

it('leaves no container when its worker is killed', async () => {
  const cli = testProject({});
  const mark = `MARK=${cli.root}`;
  const agents = { slow: shellAgent('sleep 600', { env: { MARK: cli.root } }) };
  writeFiles(cli.root, sampleFiles(1, { ...IN_CONTAINER, agents, arms: { grep: {} } }));

  await cli.ok('run', '--agents', 'slow', '--reps', '1', '--detach', '--yes', ...BARE);
  await until(() => processesWith(mark).length > 0);
  const { worker } = cli.service();
  const containers = () => podman('ps', '--all', '--quiet', `--filter=name=-${worker}-`);
  expect(await containers()).not.toBe('');

  process.kill(worker, 'SIGKILL');

  await until(async () => (await containers()) === '', 30_000);
  expect(processesWith(mark)).toEqual([]);
});
