import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { until, type Cli } from '../support/cli.js';
import { graphragFiles } from '../support/dataset-files.js';
import { recordOf } from '../support/dataset-runs.js';
import { approve } from '../support/datasets.js';
import { startHttpServer, type Received } from '../support/http-server.js';
import { testProject, testProvider } from '../support/project.js';
import { KEY_ENV, PRICE, scriptedModel } from '../support/samples.js';
import { commit, scratchFolder, type Files } from '../support/scratch.js';

const SCRIPT = readFileSync(packagePath('test/fixtures/datasets/notes-backend.mjs'), 'utf8');
const FIRST_ITEM = ['--limit', '1'];

let cli: Cli;
let events: Received[];
let configWith: (backend?: object) => Files;
let answerBuild: (response: ServerResponse) => unknown;
const data = scratchFolder(graphragFiles());

const flags = (id: string) => ['run', '--dataset', 'graphrag-bench', '--data', data, '--run-id', id, '--yes'];
const steps = (name: string) =>
  events
    .map(({ path }) => path)
    .filter((path) => path.startsWith(`/${name}/`))
    .sort();

async function ingestPlan(...rest: string[]) {
  return (await cli.json<{ ingest: object }>(...flags('planned'), '--preflight-only', ...rest)).ingest;
}

beforeAll(async () => {
  const provider = await testProvider(({ messages }) => JSON.stringify(approve(messages[0]?.text ?? '')), {
    price: PRICE,
  });
  const listener = await startHttpServer(({ path }, response) =>
    path.startsWith('/build/') ? answerBuild(response) : response.end(),
  );
  events = listener.requests;

  const { providers, models } = scriptedModel(provider, 'openai-chat');
  const command = (step: string) => ['node', 'system/main.mjs', step];
  const notes = {
    mcp: { url: 'http://127.0.0.1:${ASSAY_PORT}/mcp', env: { EVENTS_URL: listener.url } },
    ...{ build: command('build'), start: command('start'), stop: command('stop') },
    ...{
      model: 'scripted',
      code: 'system',
      schemas: { 'graphrag-bench': 'novels.json', beam: 'chats.json' },
    },
  };

  configWith = (backend) => ({
    'system/main.mjs': SCRIPT,
    'system/notes.txt': '',
    'novels.json': '{"version": 1}',
    'chats.json': '{}',
    'assay/config.json': {
      ...{ providers, models: { ...models, other: models.scripted }, judge: { model: 'scripted' } },
      defaults: { agents: ['retrieve'], maxOutputTokens: 1000 },
      arms: { notes: { backend: 'notes', allowedTools: ['$backendTools'] } },
      backends: { notes: { ...notes, ...backend } },
    },
  });
});

afterEach(() => cli.assay('down'));

beforeEach(() => {
  events.length = 0;
  answerBuild = (response) => response.end();
  cli = testProject(configWith(), KEY_ENV);
});

test('each corpus is ingested and served alone, under the cap, and its server is stopped', async () => {
  expect(await ingestPlan()).toEqual({ projected_usd: null, to_build: 2, reused: 0 });
  await cli.ok(...flags('first'));

  for (const step of ['build', 'start', 'stop']) {
    expect(steps(step)).toEqual([`/${step}/Novel-1.txt`, `/${step}/Novel-2.txt`]);
  }
  expect(
    cli
      .rows('first')
      .map(({ id, answer }) => `${id} ${answer?.match(/Marguerite|Barnaby/g)?.join() ?? ''}`)
      .sort(),
  ).toEqual([
    'Novel-1:Crea Marguerite',
    'Novel-1:Fact Marguerite',
    'Novel-2:Crea Barnaby',
    'Novel-2:Fact Barnaby',
  ]);
  expect(cli.rows('first')[0]?.answer).toMatch(/"characters":500.*\n\{"version": 1\}$/);
  expect(cli.spend('first').filter(({ purpose }) => purpose === 'ingest')).toHaveLength(2);
});

test('a second run skips ingest, and its record still says what that cost', async () => {
  await cli.ok(...flags('first'));
  events.length = 0;
  await cli.ok(...flags('second'));
  const [first, second] = await Promise.all([recordOf(cli, 'first'), recordOf(cli, 'second')]);

  expect([steps('build'), second.usage.by_purpose.ingest?.llm_calls]).toEqual([[], 0]);
  expect(first.indexes).toMatchObject(
    Array(2).fill({ ingest_cache_hit: false, ingest_usage: { llm_calls: 1 } }),
  );
  expect(second.indexes).toEqual(first.indexes.map((index) => ({ ...index, ingest_cache_hit: true })));
});

test('a change to the corpus, code, chunking, schema or model is a miss, projected apart', async () => {
  await cli.ok(...flags('first'));
  const after = (files: Files) => {
    commit(cli.root, { ...configWith(), ...files });
    return ingestPlan();
  };
  const miss = { to_build: 2, projected_usd: expect.any(Number) };

  expect(await after({ 'chats.json': '{"version": 9}', 'README.md': 'New' })).toMatchObject({ to_build: 0 });
  expect(await after({ 'system/notes.txt': 'edited' })).toMatchObject(miss);
  expect(await after({ 'novels.json': '{"version": 2}' })).toMatchObject(miss);
  expect(await after(configWith({ chunking: { characters: 9 } }))).toMatchObject(miss);
  expect(await after(configWith({ model: 'other' }))).toMatchObject({ to_build: 2, projected_usd: null });

  commit(cli.root, configWith());
  const edited = JSON.parse(JSON.stringify(graphragFiles()).replace('Barnaby', 'Barnabas')) as Files;
  expect(await ingestPlan('--data', scratchFolder(edited))).toMatchObject({ to_build: 1, reused: 1 });
});

test('an ingest that is killed does not count as done', async () => {
  commit(cli.root, { 'system/notes.txt': 'killed' });
  answerBuild = () => undefined;
  await cli.ok(...flags('killed'), ...FIRST_ITEM, '--detach');
  await until(() => steps('build').length > 0);

  process.kill(cli.service().worker, 'SIGKILL');
  expect(await ingestPlan(...FIRST_ITEM)).toMatchObject({ to_build: 1 });

  answerBuild = (response) => response.end();
  await cli.ok('resume', 'killed');
  expect([steps('build').length, cli.rows('killed')[0]?.outcome]).toEqual([2, 'ok']);
});

test('an ingest that fails is paid for once, and again only on a resume', async () => {
  commit(cli.root, { 'system/notes.txt': 'failing' });
  answerBuild = (response) => response.writeHead(500).end();

  const { exitCode, stderr } = await cli.assay(...flags('failing'), '--limit', '2');
  expect([exitCode, steps('build').length]).toEqual([1, 1]);
  expect(stderr).toContain('"build" exited with 3');

  answerBuild = (response) => response.end();
  await cli.ok('resume', 'failing');
  expect((await recordOf(cli, 'failing')).filing.folder).not.toBeNull();
});

test('a server is stopped when its run is cancelled', async () => {
  const agents = { stuck: { kind: 'command', command: ['sleep', '600'] } };
  const config = configWith()['assay/config.json'] as object;
  commit(cli.root, { 'assay/config.json': { ...config, agents } });

  await cli.ok(...flags('cancelled'), ...FIRST_ITEM, '--agents', 'stuck', '--detach');
  await until(() => steps('start').length > 0);
  await cli.ok('cancel', 'cancelled');
  expect(await until(() => steps('stop')[0])).toBe('/stop/Novel-1.txt');
});
