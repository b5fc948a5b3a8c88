import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../lib/base/package-paths.js';
import { testProject, testProvider } from '../support/project.js';
import type { Turn } from '../support/provider.js';
import { BARE, KEY_ENV, PRICE } from '../support/samples.js';

const MODEL = 'claude-sonnet-4-6';
const TASK = '03-bug-fix';
const FILE = 'src/recent-cache.js';

test('Claude Code edits the fixture of a shipped task, runs its tests, and passes', async () => {
  const content = readFileSync(packagePath('config/tasks/quick', TASK, 'solution', FILE), 'utf8');
  const steps: Turn[] = [
    { toolCalls: [{ name: 'Read', input: { file_path: FILE } }] },
    { toolCalls: [{ name: 'Write', input: { file_path: FILE, content } }] },
    { toolCalls: [{ name: 'Bash', input: { command: 'npm test' } }] },
  ];
  const provider = await testProvider(
    ({ tools }) => (tools.length > 0 ? steps.shift() : undefined) ?? 'Mended.',
  );
  const config = {
    providers: { local: provider.config('anthropic', 'SCRIPTED_KEY') },
    models: { [MODEL]: { provider: 'local', price: PRICE } },
  };
  const cli = testProject({ 'CLAUDE.md': 'Prefer small changes.', 'assay/config.json': config }, KEY_ENV);

  await cli.ok(
    'run',
    '--tier',
    'quick',
    '--only',
    TASK,
    '--models',
    MODEL,
    '--run-id',
    'real',
    '--yes',
    ...BARE,
  );

  expect(cli.rows('real')).toMatchObject([
    { agent: 'claude', arm: 'project', outcome: 'ok', score: 1, verdict: 'PASS' },
  ]);
  const lastRequest = JSON.stringify(provider.requests.at(-1)?.body);
  expect(lastRequest).toContain('Prefer small changes.');
  expect(lastRequest).toContain('pass 1');
});
