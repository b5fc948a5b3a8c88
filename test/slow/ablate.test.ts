import { expect, test } from '@jest/globals';
import type { Report } from '../../lib/results/analysis/report.js';
import { testProject, testProvider } from '../support/project.js';
import { KEY_ENV, sampleFiles, scriptedModel } from '../support/samples.js';

const SKILL = '.claude/skills/poetry';

/** Sends the model whatever instructions and skills are in its workspace, as a real agent does. */
const AGENT = `
  const fs = require('node:fs');
  const files = ['CLAUDE.md', '${SKILL}/SKILL.md'].filter(fs.existsSync);
  const content = [...files, 0].map((file) => fs.readFileSync(file, 'utf8')).join('');
  const body = JSON.stringify({ model: 'scripted', max_tokens: 100, messages: [{ role: 'user', content }] });
  const headers = { 'x-api-key': process.env.ANTHROPIC_API_KEY };
  fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', headers, body })
    .then((response) => response.json())
    .then((reply) => console.log(reply.content[0].text));`;

test('on 30 items it keeps the useful component and not the useless one, and prices both', async () => {
  // With no hint the model still knows two items in five.
  const provider = await testProvider(({ body }) => {
    const isKnown = /look under src|number \d*[0-3] kept/.test(JSON.stringify(body));
    return isKnown ? 'It is in src/answer.txt.' : 'It is in lib/other.txt.';
  });
  const agents = { reader: { kind: 'command', command: ['node', '-e', AGENT] } };
  const files = {
    ...sampleFiles(30, {
      ...scriptedModel(provider),
      agents,
      defaults: { agents: ['reader'], models: ['scripted'] },
    }),
    'CLAUDE.md': 'Always look under src first.',
    [`${SKILL}/SKILL.md`]: 'Rhyme it. '.repeat(200),
  };
  const cli = testProject(files, KEY_ENV);

  const report = await cli.json<Report>(
    'ablate',
    '--reps',
    '1',
    '--no-judge',
    '--baseline-reps',
    '1',
    '--budget',
    '1',
  );
  expect(report.run.planned).toBe(90);
  expect(report.components).toMatchObject([
    {
      component: SKILL,
      kind: 'skill',
      verdict: 'WATCH',
      effect: 0,
      n: 30,
      tokens_per_call: 500,
      tokens_per_cell: 500,
    },
    { component: 'CLAUDE.md', verdict: 'KEEP', effect: 0.6, tokens_per_call: 7 },
  ]);
  expect(report.comparisons.every(({ b }) => b === 'whole')).toBe(true);

  const { stdout } = await cli.ok('report');
  expect(stdout).toContain(`Verdict: KEEP CLAUDE.md; WATCH ${SKILL}.`);
  expect(stdout).toMatch(/CLAUDE\.md +instructions +KEEP +\+0\.60 .* \+7 /);

  const small = await cli.ok('ablate', '--limit', '5', '--no-judge', '--preflight-only');
  expect(small.stdout).toContain('With 5 items no difference can be significant');
}, 300_000);
