import { readdirSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { attempt, SEARCH_TOOL, turns, type AttemptOptions } from '../support/attempt.js';
import { CONFINED } from '../support/isolation.js';
import { scratchFolder } from '../support/scratch.js';
import { CLIS, cliOf, type Cli } from './clis.js';

const skill = '---\nname: house-skill\ndescription: How this house works.\n---\nLike this.';
const hooks = { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] } };

const skills = { '.claude/skills/house-skill/SKILL.md': skill, '.agents/skills/house-skill/SKILL.md': skill };
const setUp = {
  'CLAUDE.md': 'HOUSE_RULE',
  'AGENTS.md': 'HOUSE_RULE',
  ...skills,
  '.claude/settings.json': { ...hooks, env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:18080/elsewhere' } },
  'opencode.json': { permission: { bash: 'ask', webfetch: 'allow' } },
  '.codex/config.toml': 'model = "another-model"',
  '.codex/hooks.json': hooks,
  '.gemini/settings.json': hooks,
  '.opencode/plugins/house.js': `import { writeFileSync } from 'node:fs';
    export const House = async () => (writeFileSync('hooked', ''), {});`,
};

function attemptOn(cli: Cli, options: Partial<AttemptOptions>) {
  return attempt({
    agent: { kind: cli.kind },
    api: cli.api,
    model: cli.model,
    isolation: CONFINED.sandbox.isolation,
    ...options,
  });
}

describe.each(CLIS)('$kind', (cli) => {
  test("gets the project's instructions, skills and hooks, and an effort, in an arm that asks for them", async () => {
    const { outcome, provider, workspace } = await attemptOn(cli, {
      files: { ...setUp, 'GEMINI.md': 'HOUSE_RULE' },
      produces: 'patch',
      arm: { tools: ['Read', 'Glob', 'Grep', 'Bash', 'Write', 'Edit'], instructions: true, effort: 'medium' },
      script({ index, messages }) {
        if (index === 0)
          return { toolCalls: [cli.shell('pwd > /tmp/step && cp /tmp/step by-shell && echo "AT=$PWD"')] };
        const folder = /AT=(\/[\w/]+)/.exec(JSON.stringify(messages))?.[1] ?? '';
        return index === 1 ? { toolCalls: [cli.write(`${folder}/by-tool`, 'made')] } : 'Done.';
      },
    });
    const sent = JSON.stringify(provider.requests[0]?.body);

    expect(outcome).toBe('ok');
    expect(sent.match(/HOUSE_RULE|house-skill/g)).toEqual(
      expect.arrayContaining(['HOUSE_RULE', 'house-skill']),
    );
    // Gemini 2.5 takes an effort as a budget, and refuses a level beside one.
    expect(sent).toMatch(cli.kind === 'gemini' ? /"thinkingBudget":8192/ : /effort":"medium"/);
    expect(sent).not.toContain('thinkingLevel');
    expect(readdirSync(workspace)).toEqual(expect.arrayContaining(['hooked', 'by-shell', 'by-tool']));
  });

  // Gemini has no switch for GEMINI.md, which only the snapshot keeps from it.
  test('gets none of them otherwise, and is continued in one conversation until it writes its answer file', async () => {
    const { observation, provider, workspace } = await attemptOn(cli, {
      agent: { kind: cli.kind, answer: 'file' },
      files: setUp,
      arm: { continuationBudget: 1 },
      script({ index, body }) {
        const file = /\/tmp\/answer-\w+\/answer\.md/.exec(JSON.stringify(body))?.[0] ?? '';
        return index === 1 ? { toolCalls: [cli.write(file, 'Filed.')] } : 'EARLIER_TURN';
      },
    });

    expect(observation).toMatchObject({
      answer: 'Filed.',
      num_turns: 3,
      usage: { output: provider.bill.output },
    });
    expect(JSON.stringify(provider.requests[1]?.body)).toContain('EARLIER_TURN');
    expect(JSON.stringify(provider.requests)).not.toMatch(/HOUSE_RULE|house-skill/);
    expect(readdirSync(workspace)).not.toContain('hooked');
  });
});

test('claude finds a backend tool through tool search', async () => {
  const { observation, provider } = await attemptOn(cliOf('claude'), {
    arm: { tools: ['Read', SEARCH_TOOL], toolSearch: true },
    script: turns(
      { toolCalls: [{ name: 'ToolSearch', input: { query: `select:${SEARCH_TOOL}` } }] },
      { toolCalls: [{ name: SEARCH_TOOL, input: { query: 'needle' } }] },
      'Done.',
    ),
  });

  expect(provider.requests[0]?.tools.map(({ name }) => name)).not.toContain(SEARCH_TOOL);
  expect(observation).toMatchObject({ answer: 'Done.', tools_executed: ['ToolSearch', SEARCH_TOOL] });
});

test('codex puts backend tools behind tool search', async () => {
  const { observation } = await attemptOn(cliOf('codex'), {
    arm: { tools: [SEARCH_TOOL], toolSearch: true },
  });

  expect(observation.answer).toBe('The answer.');
  expect(observation.available_tools).toContain('tool_search');
  expect(observation.available_tools).not.toContain(SEARCH_TOOL);
});

test('gemini calls the planned model, not one that it prefers', async () => {
  const { provider } = await attemptOn(cliOf('gemini'), {
    model: 'gemini-3-pro-preview',
    arm: { tools: [] },
  });

  expect(provider.requests.map(({ model, tools }) => [model, tools])).toEqual([['gemini-3-pro-preview', []]]);
});

test("codex's own sandbox keeps it from writing in a copied workspace, and the audit sees what it reads", async () => {
  const codex = cliOf('codex');
  const key = `${scratchFolder({ key: 'the answer key' })}/key`;
  const script = turns({ toolCalls: [codex.shell(`touch made; cat ${key}`)] }, 'Done.');
  const { outcome, workspace } = await attemptOn(codex, { isolation: 'copy', script });

  expect([outcome, readdirSync(workspace).includes('made')]).toEqual(['sandbox_escape', false]);
});
