import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import type { Report } from '../../lib/results/analysis/report.js';
import { serveIndex } from '../support/attempt.js';
import { testProject, testProvider } from '../support/project.js';
import { KEY_ENV, sampleFiles, scriptedModel } from '../support/samples.js';
import { atEnd } from '../support/scratch.js';

/** What each component puts into Claude Code's requests. */
const MARKS = {
  'CLAUDE.md': 'rule-mark',
  '.claude/skills/deploy': 'skill-mark',
  'hook:UserPromptSubmit:1': 'hook-mark',
  'mcp:idx': 'mcp__idx__search',
};

test('each arm of an ablation takes exactly its component out of what Claude Code sends', async () => {
  const server = createServer((request, response) => void serveIndex('idx', request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());

  const provider = await testProvider(({ body }) => {
    const absent = Object.entries(MARKS).filter(([, mark]) => !JSON.stringify(body).includes(mark));
    return absent.map(([name]) => `without-${name}`).join() || 'whole';
  });
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo hook-mark' }] }] };
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const files = {
    ...sampleFiles(1, scriptedModel(provider)),
    'CLAUDE.md': 'Remember the rule-mark.',
    '.claude/skills/deploy/SKILL.md': '---\nname: deploy\ndescription: Deploys the skill-mark.\n---\nDeploy.',
    '.claude/settings.json': { hooks },
    '.mcp.json': { mcpServers: { idx: { type: 'http', url } } },
  };
  const cli = testProject(files, KEY_ENV);

  const flags = ['--models', 'scripted', '--reps', '1', '--baseline-reps', '1', '--no-judge', '--yes'];
  const { run, components } = await cli.json<Report>('ablate', ...flags);
  const rows = cli.rows(run.id);

  expect(rows).toHaveLength(5);
  expect(rows.map(({ answer }) => answer)).toEqual(rows.map(({ arm }) => arm));
  expect(components.filter(({ tokens_per_call: tokens }) => (tokens ?? 0) > 0)).toHaveLength(4);
});
