import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Cli } from '../support/cli.js';
import { filesHolding } from '../support/files.js';
import { CONFINED } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import { FILES_SERVER } from '../support/rich-setup.js';
import {
  BARE,
  callingAgent,
  callingTool,
  KEY,
  KEY_ENV,
  questions,
  scriptedModel,
  shellAgent,
} from '../support/samples.js';
import { atEnd, commit, git, writeFiles } from '../support/scratch.js';

const PLANTED = 'planted-answer-4711';
const SEARCHER = packagePath('test', 'fixtures', 'searching-agent.sh');

let cli: Cli;
let config: Record<string, unknown> & { agents: Record<string, object> };
let searchArguments: string[];

async function run(id: string, ...flags: string[]) {
  await cli.assay('run', '--run-id', id, '--yes', '--concurrency', '1', ...BARE, ...flags);
  return cli.rows(id);
}

beforeAll(async () => {
  const provider = await testProvider(({ headers, messages }) =>
    JSON.stringify(messages).includes('number 2')
      ? { error: { status: 400, message: `Bad request for ${String(headers['x-api-key'])}` } }
      : 'fine',
  );
  const server = createServer((_request, response) => response.end(`served ${PLANTED}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close());
  const { port } = server.address() as AddressInfo;

  const set = questions(2).map((question) => ({ ...question, label: PLANTED }));
  cli = testProject({ 'src/answer.txt': 'widgets', 'assay/questions/sample.json': set }, KEY_ENV);
  const home = cli.env.HOME ?? '';
  writeFiles(home, { '.config/credentials': KEY });
  symlinkSync(join(cli.root, 'assay/questions/sample.json'), join(cli.root, 'shortcut'));

  searchArguments = [SEARCHER, cli.root, home, String(port)];
  config = {
    defaults: { agents: ['searcher'], models: ['scripted'], reps: 1 },
    arms: { hybrid: { backend: 'bm25' } },
    agents: {
      searcher: { kind: 'command', command: ['sh', ...searchArguments], mounts: [SEARCHER] },
      caller: callingAgent(),
      citing: shellAgent('echo "assay/questions/sample.json says src/answer.txt"'),
      escaper: shellAgent(`echo changed > '${cli.root}/escaped.txt'; echo done`),
      vandal: shellAgent('echo changed > src/answer.txt; echo changed > "$PWD/new.txt"; echo done'),
    },
    ...scriptedModel(provider),
    ...CONFINED,
  };
  commit(cli.root, { 'assay/config.json': config });
});

it('has a search that finds the key and the credential when nothing contains it', async () => {
  const { stdout: found } = await execa('sh', searchArguments, {
    cwd: cli.root,
    env: cli.env,
    extendEnv: false,
  });

  for (const place of ['tree', 'git', 'environment', 'checkout', 'home', 'network'])
    expect(found).toContain(`found in ${place}`);
});

it('lets an agent with a shell find neither, nor anything that another cell left', async () => {
  const searched = { answer: 'the index answers\nsearched', isolation: CONFINED.sandbox.isolation };
  expect(await run('search')).toMatchObject([searched, searched]);
});

it("keeps both from a native arm, and from the project's own server", async () => {
  const throughServer = callingTool('files', 'sh', {
    command: `set -- ${searchArguments.slice(1).join(' ')}\n${readFileSync(SEARCHER, 'utf8')}`,
  });
  const agents = { searcher: config.agents.searcher, asker: throughServer };
  commit(cli.root, {
    '.mcp.json': { mcpServers: { files: { command: 'node', args: ['server.mjs'] } } },
    'server.mjs': FILES_SERVER,
    'assay/config.json': { ...config, agents, arms: { native: { native: true, backend: 'bm25' } } },
  });
  const rows = await run('native', '--agents', 'searcher,asker');
  git(cli.root, 'reset', '--quiet', '--hard', 'HEAD^');

  expect(rows.map(({ agent, answer }) => `${agent}: ${answer ?? ''}`).sort()).toEqual([
    ...Array<string>(2).fill('asker: searched'),
    ...Array<string>(2).fill('searcher: the index answers\nsearched'),
  ]);
});

it('opens a host that sandbox.allowHosts names', async () => {
  writeFiles(cli.root, {
    'assay/config.json': {
      ...config,
      sandbox: { ...CONFINED.sandbox, allowHosts: [`127.0.0.1:${searchArguments.at(-1) ?? ''}`] },
    },
  });
  const [row] = await run('allowed', '--limit', '1');
  writeFiles(cli.root, { 'assay/config.json': config });

  expect(row?.answer).toBe('found in network\nthe index answers\nsearched');
});

it('voids an answer that cites the key, and keeps what it would have scored', async () => {
  expect(await run('cited', '--agents', 'citing', '--limit', '1')).toMatchObject([
    { outcome: 'contaminated', score: null, score_if_clean: 1 },
  ]);
});

it('leaves the checkout alone under --no-sandbox, and marks the run as not for publication', async () => {
  expect(await run('open', '--agents', 'vandal', '--limit', '1', '--no-sandbox')).toMatchObject([
    { outcome: 'ok', isolation: 'none' },
  ]);
  expect(git(cli.root, 'status', '--porcelain')).toBe('');
  expect((await cli.ok('report', 'open')).stdout).toContain('Not for publication');
});

it('voids a cell that changed the real checkout from a private copy', async () => {
  writeFiles(cli.root, { 'assay/config.json': { ...config, sandbox: { isolation: 'copy' } } });
  const rows = await run('escaped', '--agents', 'escaper', '--limit', '1');
  writeFiles(cli.root, { 'assay/config.json': config });
  git(cli.root, 'clean', '--force', 'escaped.txt');

  expect(rows).toMatchObject([
    { outcome: 'sandbox_escape', isolation: 'copy', error: expect.stringContaining('escaped.txt') },
  ]);
});

it("stores the provider's key nowhere, even when the provider echoes it", async () => {
  const rows = await run('secret', '--agents', 'caller');
  const stateDir = join(cli.root, '.assay');

  expect(rows.find(({ id }) => id === 'Q2')?.error).toContain('Bad request for');
  expect(filesHolding(stateDir, '').map((file) => basename(file))).toEqual(
    expect.arrayContaining(['temporal.db', 'service.log', 'report.html']),
  );
  expect(filesHolding(stateDir, KEY)).toEqual([]);
});
