import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Context } from '../../lib/operations/context/context.js';
import type { Report } from '../../lib/results/analysis/report.js';
import { testProject } from '../support/project.js';
import { FILES_SERVER } from '../support/rich-setup.js';
import { sampleFiles, shellAgent } from '../support/samples.js';
import { git, writeFiles } from '../support/scratch.js';

test('with no key, set or configuration, context shows what is sent, and what an edit adds', async () => {
  const cli = testProject({ 'server.mjs': FILES_SERVER, '.cursorrules': 'Always use tabs in this project.' });
  writeFiles(cli.root, { '.mcp.json': { mcpServers: { files: { command: 'node', args: ['server.mjs'] } } } });

  const { groups } = await cli.json<Context>('context', '--agents', 'api', '--against', 'HEAD');
  const [base, current] = groups;
  const server = current?.components.find(({ name }) => name === 'mcp:files');

  expect(server).toMatchObject({ kind: 'mcp', loads: 'always', changed: true });
  expect(server?.tokens).toBeGreaterThan(100);
  expect((current?.tokens ?? 0) - (base?.tokens ?? 0)).toBeCloseTo(server?.tokens ?? 0, -0.5);
  expect((await cli.ok('context', '--agents', 'api')).stdout).toContain(
    'No agent that Assay knows loads .cursorrules.',
  );
  expect([git(cli.root, 'status', '--porcelain'), existsSync(join(cli.root, '.assay/runs'))]).toEqual([
    '?? .mcp.json',
    false,
  ]);
});

test('an edit that cannot matter passes the gate with no cell, and has a report in every format', async () => {
  const config = {
    arms: { native: { native: true } },
    agents: { claude: { ...shellAgent('echo 2.0.0'), kind: 'claude' } },
  };
  const cli = testProject({ ...sampleFiles(8, config), 'CLAUDE.md': 'Use tabs.' });
  writeFiles(cli.root, { 'GEMINI.md': 'Use spaces.' });
  const reason = 'what differs (GEMINI.md) is never loaded by claude';

  const flags = [
    '--against',
    'HEAD',
    '--models',
    'claude-sonnet-4-6',
    '--fail-on',
    'worse',
    '--min-score',
    '0.5',
  ];
  const report = await cli.json<Report>('run', '--run-id', 'idle', ...flags);

  expect(report.setup.no_effect).toContain(reason);
  expect([cli.rows('idle'), cli.spend('idle')]).toEqual([[], []]);
  for (const format of ['md', 'html', 'junit'])
    expect((await cli.ok('report', 'idle', '--format', format, '--fail-on', 'worse')).stdout).toContain(
      reason,
    );
  for (const command of [['status'], ['resume'], ['retry', '--failed']]) await cli.ok(...command, 'idle');
  expect((await cli.ok('runs')).stdout).toContain('idle');
});
