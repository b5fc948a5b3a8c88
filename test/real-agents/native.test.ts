import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Context } from '../../lib/operations/context/context.js';
import { CONFINED } from '../support/isolation.js';
import { testProject, testProvider } from '../support/project.js';
import type { ProviderRequest } from '../support/provider.js';
import { addRichSetup } from '../support/rich-setup.js';
import { KEY_ENV, PRICE } from '../support/samples.js';
import { git, scratchFolder } from '../support/scratch.js';
import { firstRequestByHand } from './by-hand.js';
import { CLIS, NEEDLE_PROJECT } from './clis.js';

const project = testProject(NEEDLE_PROJECT, KEY_ENV);
addRichSetup(project.root);
git(project.root, 'checkout', '--quiet', '-b', 'feature/x');

/** What a person does once, when Claude Code offers to install the project's plugins. */
const INSTALL_PLUGIN = [
  ['claude', 'plugin', 'marketplace', 'add', './market'],
  ['claude', 'plugin', 'install', 'kit@team'],
];

/** The project as Assay's snapshot has it: one commit, and no `assay` folder. */
function copyForHand(): string {
  const root = join(scratchFolder(), 'workspace');
  git(project.root, 'clone', '--quiet', '.', root);
  for (const name of ['.git', 'assay']) rmSync(join(root, name), { recursive: true });
  git(root, 'init', '--quiet', '--initial-branch=main');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message', 'Snapshot');
  git(root, 'checkout', '--quiet', '-b', 'feature/x');
  return root;
}

/** A request as lines, without its paths, dates and ids. */
function comparable(
  { system, messages, tools }: ProviderRequest,
  { root, home } = { root: '/sandbox/workspace', home: '/sandbox/home' },
): string[] {
  const texts = [
    system,
    ...messages.map(({ role, text }) => `${role}: ${text}`),
    ...tools.map((tool) => JSON.stringify(tool, null, 1)),
  ];

  return texts
    .join('\n')
    .replaceAll(`${home}/tmp`, '/tmp')
    .replaceAll(root, '<root>')
    .replaceAll(root.replaceAll('/', '-'), '<root>')
    .replaceAll(home, '<home>')
    .replace(
      /\d{4}-\d\d-\d\dT[\d:.+]+|[\da-f-]{36}|^[\da-f]{7}(?= Snapshot$)|(local|assay)(?=\/scripted-model)/gm,
      '<id>',
    )
    .split('\n');
}

/** What each CLI must have been sent of the set-up, so that the two requests are not equal by both being bare. */
const EXPECTED: Record<string, string[]> = {
  claude: [
    'claude-rule',
    'imported-rule',
    'skill-listing',
    'subagent-listing',
    'plugin-listing',
    'hook-output',
    'mcp__files__get',
    'feature/x',
  ],
  codex: ['agents-rule', 'review/SKILL.md', 'codex-subagent-listing', 'hook-output', 'files'],
  opencode: ['agents-rule', 'imported-rule', 'skill-listing', 'opencode-subagent-listing', 'files_get'],
  copilot: [
    'copilot-rule',
    'imported-rule',
    'skill-listing',
    'subagent-listing',
    'plugin-listing',
    'hook-output',
    'files-get',
  ],
  gemini: [
    'gemini-rule',
    'imported-rule',
    'shared-skill-listing',
    'gemini-subagent-listing',
    'hook-output',
    'mcp_files_get',
  ],
};
const RULES = {
  'CLAUDE.md': 'claude-rule',
  'AGENTS.md': 'agents-rule',
  'GEMINI.md': 'gemini-rule',
  '.cursorrules': 'cursor-rule',
  'docs/rules.md': 'imported-rule',
  'src/CLAUDE.md': 'nested-rule',
  '.claude/rules/style.md': 'style-rule',
  '.github/copilot-instructions.md': 'copilot-rule',
  '.github/instructions/text.instructions.md': 'scoped-rule',
};

test.each(CLIS)(
  '$kind sends under native what it sends by hand, and assay context says what that is',
  async (cli) => {
    const provider = await testProvider(() => 'src/a.txt');
    const config = {
      providers: { scripted: provider.config(cli.api, 'SCRIPTED_KEY') },
      models: { [cli.model]: { provider: 'scripted', price: PRICE } },
      ...CONFINED,
    };
    const flags = [
      '--config',
      join(scratchFolder({ 'config.json': config }), 'config.json'),
      '--agents',
      cli.kind,
      '--models',
      cli.model,
    ];
    await project.ok(
      'run',
      ...flags,
      '--arms',
      'native',
      '--run-id',
      cli.kind,
      '--reps',
      '1',
      '--no-judge',
      '--no-baseline',
      '--yes',
    );
    const native = provider.requests.find(({ tools }) => tools.length > 0) as ProviderRequest;

    const place = { root: copyForHand(), home: scratchFolder() };
    const before = cli.kind === 'claude' ? INSTALL_PLUGIN : [];
    const { request } = await firstRequestByHand(cli.kind, {
      ...place,
      model: cli.model,
      prompt: 'Which file has the needle?',
      before,
    });
    const sent = JSON.stringify(request.body);

    expect(project.rows(cli.kind)).toMatchObject([
      { outcome: 'ok', score: 1, components_seen: expect.arrayContaining(['mcp:files']) },
    ]);
    expect(EXPECTED[cli.kind]?.filter((mark) => !sent.includes(mark))).toEqual([]);
    expect(comparable(native)).toEqual(comparable(request, place));

    const calls = provider.requests.length;
    const [group] = (await project.json<Context>('context', ...flags)).groups;
    const always = group?.components.filter(
      ({ kind, loads }) => kind === 'instructions' && loads === 'always',
    );

    expect(always?.map(({ name }) => name).sort()).toEqual(
      Object.entries(RULES)
        .flatMap(([name, mark]) => (sent.includes(mark) ? name : []))
        .sort(),
    );
    expect(group?.tools).toEqual(request.tools.map(({ name }) => name));
    expect(provider.requests).toHaveLength(calls);
  },
);
