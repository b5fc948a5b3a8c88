/* eslint-disable @typescript-eslint/no-deprecated -- The older kind of server is what one test is about. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { filesHolding } from '../support/files.js';
import { CONFINED } from '../support/isolation.js';
import { testProject } from '../support/project.js';
import { FILES_SERVER } from '../support/rich-setup.js';
import { BARE, callingTool, sampleFiles, shellAgent } from '../support/samples.js';
import { atEnd, commit, git } from '../support/scratch.js';

const LOCAL = { command: 'node', args: ['server.mjs'] };
const cli = testProject({
  ...sampleFiles(1, {}),
  'server.mjs': FILES_SERVER,
  'assay/tasks/quick/copy-spec.md': '---\ncommit: HEAD\ncheck: grep -q edited copy.txt\n---\n\nCopy it.\n',
  'assay/tasks/quick/copy/solution/copy.txt': 'edited',
});

function configure(mcpServers: object, agent: object, more = {}): void {
  const config = {
    defaults: { agents: ['agent'], reps: 1 },
    arms: { native: { native: true } },
    agents: { agent },
  };
  commit(cli.root, { '.mcp.json': { mcpServers }, 'assay/config.json': { ...config, ...CONFINED, ...more } });
}

async function run(id: string, flags: string[] = [], env = {}) {
  const { stderr } = await cli.spawn(['run', '--run-id', id, '--yes', ...BARE, ...flags], env);
  const [row] = cli.rows(id);
  if (!row) throw new Error(stderr);
  return row;
}

const COPIER = callingTool(
  'files',
  'sh',
  { command: 'cp src/answer.txt copy.txt' },
  'echo edited > src/answer.txt',
);

test("a project's server reads the agent's edits, and its own are in the patch", async () => {
  configure({ files: LOCAL }, COPIER);
  expect(await run('own', ['--tier', 'quick'])).toMatchObject({ score: 1 });
});

test('so does a backend that is marked live', async () => {
  const arms = { live: { backend: 'files', allowedTools: ['Glob', 'Grep', '$backendTools'] } };
  configure({}, COPIER, { arms, backends: { files: { mcp: LOCAL, live: true } } });
  expect(await run('live', ['--tier', 'quick'])).toMatchObject({ score: 1 });
});

test("the workspace is on the user's branch", async () => {
  configure({}, shellAgent('git branch --show-current'));
  git(cli.root, 'checkout', '--quiet', '-b', 'feature/x');
  expect(await run('branch')).toMatchObject({ answer: 'feature/x' });
});

test("a server's tokens reach it, and neither the agent nor a stored file", async () => {
  const [written, given] = ['written-0123456789', 'given-9876543210'];
  const command = 'echo $WRITTEN_TOKEN $GIVEN_TOKEN; echo $WRITTEN_TOKEN $GIVEN_TOKEN | wc -c';
  const search = `echo 'throw 1' > server.mjs; env | grep _TOKEN=.*[0-9]'{10}$' -E; grep -rhE '(written|given)-[0-9]' . ~; git grep -hE 'written-[0-9]' HEAD`;
  configure(
    { files: { ...LOCAL, env: { WRITTEN_TOKEN: written, GIVEN_TOKEN: '${FROM_SHELL}' } } },
    callingTool('files', 'sh', { command }, search),
  );

  expect(await run('tokens', [], { FROM_SHELL: given })).toMatchObject({ answer: '[token] [token]\n36' });
  // The worker of the run before has the old value.
  expect(await run('new-token', [], { FROM_SHELL: `${given}00` })).toMatchObject({
    answer: '[token] [token]\n38',
  });
  expect([written, given].flatMap((token) => filesHolding(join(cli.root, '.assay'), token))).toEqual([]);
});

test('a remote server of type sse is reached with consent, and the row says so', async () => {
  const transports = new Map<string, SSEServerTransport>();
  const http = createServer((request, response) => {
    const session = new URL(request.url ?? '', 'http://localhost').searchParams.get('sessionId');
    if (session) return void transports.get(session)?.handlePostMessage(request, response);

    const [server, transport] = [
      new McpServer({ name: 'wiki', version: '1' }),
      new SSEServerTransport('/messages', response),
    ];
    server.registerTool('ask', {}, () => ({ content: [{ type: 'text', text: 'src/answer.txt' }] }));
    transports.set(transport.sessionId, transport);
    void server.connect(transport);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => http.close().closeAllConnections());

  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/sse`;
  configure({ wiki: { type: 'sse', url } }, callingTool('wiki', 'ask', {}));

  const refused = await cli.assay('context', '--agents', 'api');
  expect([refused.stdout.includes('--allow-servers wiki'), transports.size]).toEqual([true, 0]);
  expect(await run('remote', ['--allow-servers', 'wiki'])).toMatchObject({
    score: 1,
    remote_servers: ['wiki'],
  });
});
