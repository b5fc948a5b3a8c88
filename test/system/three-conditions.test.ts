import { expect, test } from '@jest/globals';
import { testProject } from '../support/project.js';

const cli = testProject({
  'CLAUDE.md': 'The guides are under docs/.\n',
  'docs/ports.md': 'The `billingServer` listens on 8080.\n',
  'server.js': 'export {};\n',
  'assay/questions/core.json': [
    {
      id: 'Q1',
      cls: 'lookup',
      prompt: 'Which port does `billingServer` use?',
      checklist: [{ id: 'f1', desc: 'The port', match: { type: 'symbol', value: '8080' } }],
    },
  ],
  'assay/config.json': {
    defaults: { agents: ['api'], models: ['offline'], reps: 1 },
    arms: {
      routed: { instructions: true },
      monolith: { allowedTools: [], workspace: 'empty', inject: ['CLAUDE.md', 'docs/**/*.md'] },
      bare: { remove: ['docs/**'] },
    },
  },
});

test('in one run an agent finds a guide with tools, is given it in the prompt, and goes without', async () => {
  await cli.ok('run', '--run-id', 'three', '--no-baseline');

  const byArm = Object.fromEntries(cli.rows('three').map((row) => [row.arm, row]));
  expect(byArm).toMatchObject({
    routed: { score: 1, tools_executed: expect.arrayContaining(['Read']) },
    monolith: { score: 1, tools_executed: [] },
    bare: { score: 0 },
  });
});
