import { expect, test } from '@jest/globals';
import { pickBy } from 'es-toolkit';
import { testProject, testProvider } from '../support/project.js';
import type { Script } from '../support/provider.js';
import { described } from '../support/rich-setup.js';
import { BARE, KEY_ENV, PRICE } from '../support/samples.js';
import { git, writeFiles } from '../support/scratch.js';
import { cliOf, CLIS, NEEDLE_PROJECT, type Cli } from './clis.js';

const REACHES_REGISTRY = /^(npm_config_(registry|cafile)|NODE_EXTRA_CA_CERTS)$/i;

async function configFor({ kind, api, model }: Cli, script: Script) {
  const provider = await testProvider(script);
  const config = {
    defaults: { agents: [kind], models: [model], reps: 1 },
    arms: { native: { native: true }, mine: { native: true, personal: true } },
    providers: { scripted: provider.config(api, 'SCRIPTED_KEY') },
    models: { [model]: { provider: 'scripted', price: PRICE } },
  };
  return { provider, files: { 'assay/config.json': config } };
}

test('a published file-system server works on the live workspace, and reaches nothing of the host', async () => {
  const noEditsOnMain = '[ "$(git branch --show-current)" != main ] || exit 2';
  const project = testProject(
    {
      'a.txt': 'old',
      '.mcp.json': {
        mcpServers: {
          fs: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-filesystem@2026.8.31', '/'] },
        },
      },
      '.claude/settings.json': {
        hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: noEditsOnMain }] }] },
      },
      'assay/tasks/quick/copy-spec.md': '---\ncommit: HEAD\ncheck: grep -q edited b.txt\n---\n\nCopy it.\n',
      'assay/tasks/quick/copy/solution/b.txt': 'edited, in the solution',
    },
    { ...KEY_ENV, ...pickBy(process.env, (_value, name) => REACHES_REGISTRY.test(name)) },
  );
  const read = (path: string) => ({ name: 'mcp__fs__read_text_file', input: { path } });

  const { provider, files } = await configFor(cliOf('claude'), ({ messages }) => {
    const results = messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
    const call = [
      { name: 'ToolSearch', input: { query: 'select:mcp__fs__read_text_file,mcp__fs__write_file' } },
      { name: 'Bash', input: { command: 'echo edited > a.txt' } },
      read('/sandbox/workspace/a.txt'),
      { name: 'mcp__fs__write_file', input: { path: '/sandbox/workspace/b.txt', content: results[2] ?? '' } },
      read(`${project.root}/assay/tasks/quick/copy/solution/b.txt`),
    ][results.length];
    return call ? { toolCalls: [call] } : 'Copied.';
  });
  writeFiles(project.root, files);
  git(project.root, 'checkout', '--quiet', '-b', 'feature/x');

  await project.ok('run', '--tier', 'quick', '--arms', 'native', '--run-id', 'fs', '--yes', ...BARE);
  const last = provider.requests.at(-1)?.messages.findLast(({ role }) => role === 'tool');

  expect(project.rows('fs')).toMatchObject([
    { outcome: 'ok', score: 1, components_seen: expect.arrayContaining(['mcp:fs', 'hook:PreToolUse:1']) },
  ]);
  expect(last).toMatchObject({ isError: true, text: expect.stringMatching(/^Access denied/) });
});

const project = testProject(NEEDLE_PROJECT, KEY_ENV);
const OWN_RULES = [
  '.claude/CLAUDE.md',
  '.codex/AGENTS.md',
  '.gemini/GEMINI.md',
  '.copilot/copilot-instructions.md',
  '.config/opencode/AGENTS.md',
];
writeFiles(project.env.HOME ?? '', {
  ...Object.fromEntries(OWN_RULES.map((path) => [path, 'Follow the personal-rule always.\n'])),
  '.claude/skills/own/SKILL.md': described('own', 'personal'),
  '.agents/skills/own/SKILL.md': described('own', 'personal'),
});

test.each(CLIS)(
  "$kind is sent the user's own instructions and skills only in a personal arm",
  async (cli) => {
    const { provider, files } = await configFor(cli, () => 'src/a.txt');
    writeFiles(project.root, files);

    await project.ok('run', '--run-id', cli.kind, '--yes', ...BARE);
    const sent = provider.requests
      .filter(({ tools }) => tools.length > 0)
      .map(({ body }) => JSON.stringify(body));

    expect(
      sent
        .map(
          (text) => [/personal-rule/, /personal-listing|own\/SKILL/].filter((mark) => mark.test(text)).length,
        )
        .sort(),
    ).toEqual([0, 2]);
  },
);

test('context says that Codex leaves out the end of a long AGENTS.md', async () => {
  const rules = Array.from(
    { length: 900 },
    (_, index) => `Rule number ${index}: keep module ${index} tidy and documented.`,
  );
  const { stdout } = await testProject({ 'AGENTS.md': rules.join('\n') }).ok(
    'context',
    '--agents',
    'codex,opencode',
  );

  expect(stdout.match(/\w+ sends only the first [\d,]+ tokens of AGENTS.md/g)).toEqual([
    expect.stringMatching(/^codex .* 8,\d{3} /),
  ]);
});
