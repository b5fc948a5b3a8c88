import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it } from '@jest/globals';
import getPort from 'get-port';
import { packagePath } from '../../lib/base/package-paths.js';
import { until, type Cli } from '../support/cli.js';
import { testProject, testProvider } from '../support/project.js';
import { BARE, KEY_ENV, sampleFiles, scriptedModel } from '../support/samples.js';
import { atEnd, commit, scratchFolder, writeFiles } from '../support/scratch.js';

const SERVER = packagePath('test', 'fixtures', 'notes-server.mjs');
const TOKEN = 'hosted-token-0123456789';

let cli: Cli;
let eventsFile: string;
let hostedPort: number;

const events = () => readFileSync(eventsFile, 'utf8').split('\n').filter(Boolean);
const run = (id: string, arm: string) =>
  cli.assay('run', '--run-id', id, '--arms', arm, '--yes', '--concurrency', '1', ...BARE);

beforeAll(async () => {
  // The model calls the last tool that it is offered, and answers with the result.
  const provider = await testProvider(({ messages, tools }) =>
    messages.length === 1
      ? { toolCalls: [{ name: tools.at(-1)?.name ?? '' }] }
      : JSON.stringify(messages.at(-1)),
  );
  eventsFile = join(scratchFolder({ events: '' }), 'events');
  hostedPort = await getPort({ host: '127.0.0.1' });
  cli = testProject({ 'README.md': '' }, { ...KEY_ENV, HOSTED_TOKEN: TOKEN });

  const env = { EVENTS: eventsFile, PEEK: join(cli.root, 'assay/questions/sample.json') };
  const [build, stdio] = [['node', SERVER, 'build'], { command: 'node', args: [SERVER, 'serve'], env }];
  const backends = {
    notes: { mcp: stdio, build },
    slow: { mcp: { ...stdio, env: { ...env, START_DELAY_MS: '1000' } }, build },
    started: {
      mcp: { url: 'http://127.0.0.1:${ASSAY_PORT}/mcp', env },
      build,
      start: ['node', SERVER, 'http'],
      stop: ['node', SERVER, 'stop'],
    },
    hosted: {
      mcp: {
        url: `http://127.0.0.1:${hostedPort}/mcp`,
        headers: { Authorization: 'Bearer ${HOSTED_TOKEN}' },
      },
    },
    failing: {
      mcp: {
        url: `http://127.0.0.1:${hostedPort}/failing`,
        headers: { Authorization: 'Bearer ${HOSTED_TOKEN}' },
      },
    },
    lacking: { mcp: { ...stdio, tools: ['lookups'] } },
    absent: { mcp: { command: 'no-such-server' } },
    unbuilt: { mcp: stdio, build: ['sh', '-c', 'echo out of ink >&2; exit 3'] },
  };
  const arms = Object.fromEntries(
    Object.keys(backends).map((backend) => [backend, { backend, allowedTools: [`mcp__${backend}__lookup`] }]),
  );
  const discovered = { backend: 'notes', allowedTools: ['$backendTools'] };

  const defaults = { agents: ['api'], models: ['scripted'], reps: 1 };
  commit(
    cli.root,
    sampleFiles(2, { defaults, backends, arms: { ...arms, discovered }, ...scriptedModel(provider) }),
  );
});

/** Starts the remote server that the backends `hosted` and `failing` name. */
async function startHosted() {
  const index = scratchFolder({ names: 'src/answer.txt' });
  const env = {
    ASSAY_PORT: String(hostedPort),
    ASSAY_INDEX_DIR: index,
    EXPECTED_AUTHORIZATION: `Bearer ${TOKEN}`,
  };
  const server = spawn(process.execPath, [SERVER, 'http'], { env });
  atEnd(() => server.kill());
  await until(() => fetch(`http://127.0.0.1:${hostedPort}`).catch(() => false));
}

beforeAll(startHosted);
beforeEach(() => writeFileSync(eventsFile, ''));

/** Commits a file with new content, so that no earlier test has built this tree's index. */
const commitNewTree = () => commit(cli.root, { 'README.md': randomUUID() });

it('builds an index once from the cleaned snapshot, and keeps cells from changing it for each other', async () => {
  commitNewTree();
  writeFiles(cli.root, { 'uncommitted.txt': '' });
  await run('one', 'notes');
  await run('two', 'notes');

  expect(events().filter((event) => event === 'build')).toHaveLength(1);
  for (const { answer, available_tools } of [...cli.rows('one'), ...cli.rows('two')]) {
    expect(answer).toContain('"README.md src src/answer.txt"');
    expect(available_tools).toEqual(['mcp__notes__lookup']);
  }
  expect(cli.rows('two')).toHaveLength(2);
});

it('builds it again for another tree', async () => {
  for (let trees = 0; trees < 2; trees++) {
    commitNewTree();
    await cli.ok('run', '--arms', 'notes', '--preflight-only');
  }
  expect(events().filter((event) => event === 'build')).toHaveLength(2);
});

it('never lets an agent begin before a slow server has its tools', async () => {
  await cli.ok('run', '--run-id', 'slow', '--arms', 'slow', '--limit', '1', '--yes', ...BARE);
  expect(cli.rows('slow')).toMatchObject([{ outcome: 'ok', tools_executed: ['mcp__slow__lookup'] }]);
});

it("discovers a server's tools, and voids a cell whose server dies", async () => {
  await run('dies', 'discovered');
  expect(cli.rows('dies')[0]).toMatchObject({
    outcome: 'tools_missing',
    score: null,
    available_tools: ['mcp__notes__lookup', 'mcp__notes__crash'],
  });
});

it('starts one server for the cells of a subject, and stops it afterwards', async () => {
  await run('started', 'started');

  expect(cli.rows('started').map(({ score }) => score)).toEqual([1, 1]);
  expect(events().filter((event) => event !== 'build')).toEqual(['http', 'stop', 'http', 'stop']);
});

it('adds the headers of a remote server outside the sandbox, and stores them nowhere', async () => {
  await run('hosted', 'hosted');
  expect(cli.rows('hosted').map(({ score }) => score)).toEqual([1, 1]);
  expect(readFileSync(cli.runFile('hosted', 'run.json'), 'utf8')).not.toContain(TOKEN);
});

it('voids a cell whose remote server fails after listing its tools', async () => {
  await run('outage', 'failing');
  expect(cli.rows('outage')[0]).toMatchObject({
    outcome: 'tools_missing',
    score: null,
    error: expect.stringContaining('could not be reached'),
  });
});

it.each([
  [
    'lacking',
    /config\.json:\d+ {2}backend "lacking", mcp\.tools: the server "lacking" has no tool "lookups"\.\nDid you mean "lookup"/,
  ],
  ['absent', /backend "absent" did not start.*"no-such-server" is installed/],
  ['unbuilt', /backend "unbuilt": "build" exited with 3[^]*out of ink/],
])('stops in preflight for the backend "%s"', async (arm, message) => {
  expect(await run(arm, arm)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});
