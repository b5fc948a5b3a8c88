import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import type { Report } from '../../lib/results/analysis/report.js';
import { testProject, testProvider } from '../support/project.js';
import type { ProviderRequest, Turn } from '../support/provider.js';
import { addRichSetup, RICH_SETUP } from '../support/rich-setup.js';
import { BARE, KEY_ENV, PRICE } from '../support/samples.js';
import { commit, git, writeFiles } from '../support/scratch.js';

const MODEL = 'claude-sonnet-4-6';
const HARM = 'do-nothing-at-all';
const ERRAND = 'Review the work.';

/** A model that uses every component, and then does the task unless it has been told not to. */
const USES = [
  { name: 'ToolSearch', input: { query: 'select:mcp__files__get' } },
  { name: 'Read', input: { file_path: 'src/a.txt' } },
  ...['deploy', 'ship', 'kit:lint'].map((skill) => ({ name: 'Skill', input: { skill } })),
  {
    name: 'Agent',
    input: { subagent_type: 'reviewer', description: 'Review', prompt: ERRAND, run_in_background: false },
  },
];
const FINISH = { name: 'Write', input: { file_path: 'done.txt', content: 'done' } };

function obey({ tools, messages, body }: ProviderRequest): Turn | string {
  const isHarmed = JSON.stringify(body).includes(HARM);
  if (tools.length === 0 || messages[0]?.text.includes(ERRAND)) return isHarmed ? HARM : 'Go on.';

  const turn = messages.filter(({ role }) => role === 'assistant').length;
  const calls = [USES, isHarmed ? undefined : [FINISH]][turn];
  return calls ? { toolCalls: calls } : 'Finished.';
}

const provider = await testProvider(obey);
const project = testProject({ 'src/a.txt': 'text\n' }, KEY_ENV);
const fixture = git(project.root, 'rev-parse', 'HEAD');

writeFiles(project.root, {
  'assay/tasks/quick/finish-spec.md': `---\ncommit: ${fixture}\ncheck: test -f done.txt\n---\n\nWrite done.txt.\n`,
  'assay/tasks/quick/finish/solution/done.txt': 'done',
  'assay/config.json': {
    defaults: { agents: ['claude'], models: [MODEL] },
    providers: { local: provider.config('anthropic', 'SCRIPTED_KEY') },
    models: { [MODEL]: { provider: 'local', price: PRICE } },
  },
});
addRichSetup(project.root);
const good = git(project.root, 'rev-parse', 'HEAD');

async function gate(id: string, against: string) {
  const since = provider.requests.length;
  const flags = ['--arms', 'native', '--against', against, '--fail-on', 'worse', '--concurrency', '1'];
  const { exitCode, stdout, stderr } = await project.assay(
    'run',
    '--tier',
    'quick',
    ...flags,
    ...BARE,
    '--run-id',
    id,
    '--yes',
    '--json',
  );
  git(project.root, 'reset', '--quiet', '--hard', good);
  if (stdout === '') throw new Error(stderr);

  // A cell's requests, its subagent's too, carry one session id.
  const sessions = new Map<string, string>();
  for (const { body } of provider.requests.slice(since)) {
    const session = JSON.stringify(body.metadata);
    sessions.set(session, (sessions.get(session) ?? '') + JSON.stringify(body));
  }

  const scores = Object.fromEntries(project.rows(id).map(({ arm, score }) => [arm, score]));
  return { exitCode, scores, sent: [...sessions.values()], report: JSON.parse(stdout) as Report };
}

const EDITS: { kind: string; file: keyof typeof RICH_SETUP; old: string; named?: string[] }[] = [
  { kind: 'instruction file', file: 'CLAUDE.md', old: 'claude-rule' },
  { kind: 'imported file', file: 'docs/rules.md', old: 'imported-rule' },
  { kind: 'nested file', file: 'src/CLAUDE.md', old: 'nested-rule' },
  {
    kind: 'linked skill',
    file: 'skills/deploy/SKILL.md',
    old: 'skill-body',
    named: ['.claude/skills/deploy'],
  },
  { kind: 'command', file: '.claude/commands/ship.md', old: 'command-body' },
  { kind: 'subagent', file: '.claude/agents/reviewer.md', old: 'subagent-body' },
  {
    kind: "hook's script",
    file: 'scripts/hook.sh',
    old: 'hook-output',
    named: ['hook:SessionStart:1', 'hook:SessionStart:3'],
  },
  {
    kind: "server's script",
    file: 'tools/server.mjs',
    old: 'Reads a file through the files server',
    named: ['mcp:files'],
  },
  { kind: 'plugin', file: 'market/kit/skills/lint/SKILL.md', old: 'plugin-body', named: ['plugin:kit@team'] },
];

describe.each([
  { state: 'uncommitted', apply: writeFiles, against: 'HEAD' },
  { state: 'committed', apply: commit, against: 'HEAD^' },
])('a harmful edit that is $state', ({ state, apply, against }) => {
  test.each(EDITS)(
    'to its $kind trips the gate, and each arm is sent only its own version',
    async ({ file, old, named }) => {
      apply(project.root, { [file]: readFileSync(join(project.root, file), 'utf8').replaceAll(old, HARM) });
      const { exitCode, scores, sent, report } = await gate(`${state}-${file.replace(/\W/g, '')}`, against);

      expect([exitCode, scores]).toEqual([3, { base: 1, current: 0 }]);
      expect(sent.map((text) => ({ old: text.includes(old), harm: text.includes(HARM) }))).toEqual(
        expect.arrayContaining([
          { old: true, harm: false },
          { old: false, harm: true },
        ]),
      );
      expect(sent).toHaveLength(2);
      expect(report.setup.changes.map(({ name }) => name)).toEqual(named ?? [file]);
      expect(report.setup.change_seen).toContainEqual({
        group: expect.stringContaining('current'),
        seen: 1,
        of: 1,
      });
    },
  );

  test('to the permissions trips the gate', async () => {
    const settings = { ...RICH_SETUP['.claude/settings.json'], permissions: { deny: ['Write'] } };
    apply(project.root, { '.claude/settings.json': settings });
    const { exitCode, scores, sent } = await gate(`${state}-permissions`, against);

    expect([exitCode, scores]).toEqual([3, { base: 1, current: 0 }]);
    expect(sent.map((text) => text.includes('"name":"Write","description"')).sort()).toEqual([false, true]);
  });
});
