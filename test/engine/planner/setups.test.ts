import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import type { Plan } from '../../../lib/domain/plan.js';
import { described, FILES_SERVER } from '../../support/rich-setup.js';
import { shellAgent } from '../../support/samples.js';
import { commit, git, scratchFolder, writeFiles, type Files } from '../../support/scratch.js';
import { filesOf, plan, repository, snapshotOf } from './rig.js';

/** Answers as Claude Code does when it is asked for its version. Nothing here runs it. */
const claude = { ...shellAgent('echo 2.0.0'), kind: 'claude' };
const CONFIG = {
  agents: { script: shellAgent('true'), claude },
  arms: { project: { instructions: true }, native: { native: true }, mine: { native: true, personal: true } },
};
const AS_CLAUDE = { agents: ['claude'], models: ['offline'], arms: ['project'] };
const NATIVE = { arms: ['native'] };

const project = (files: Files, config = {}) => repository({ ...CONFIG, ...config }, files);
const servers = (files: object) => ({ '.mcp.json': { mcpServers: { files } }, 'server.mjs': FILES_SERVER });
const hooks = (...commands: string[]) => ({
  '.claude/settings.json': {
    hooks: { Stop: commands.map((command) => ({ hooks: [{ type: 'command', command }] })) },
  },
});
const LOCAL = { command: 'node', args: ['server.mjs'] };

function textIn(repo: string, planned: Plan, arm: string, path: string): string | null {
  const file = join(snapshotOf(repo, planned, arm), path);
  return existsSync(file) ? readFileSync(file, 'utf8') : null;
}

const { HOME } = process.env;
afterEach(() => {
  process.env.HOME = HOME;
});

describe('--against', () => {
  test('gives text that moved to a new, uncommitted import to the current arm alone', async () => {
    const repo = project({ 'CLAUDE.md': 'Use tabs.\n' });
    writeFiles(repo, { 'CLAUDE.md': '@docs/style.md\n', 'docs/style.md': 'Use tabs.\n' });
    const planned = await plan(repo, { ...AS_CLAUDE, against: 'HEAD' });

    expect(['base', 'current'].map((arm) => textIn(repo, planned, arm, 'docs/style.md'))).toEqual([
      null,
      'Use tabs.\n',
    ]);
    expect(planned.changes).toMatchObject([
      { name: 'CLAUDE.md', how: 'edited' },
      { name: 'docs/style.md', how: 'added' },
    ]);
    expect(planned.warnings.join()).not.toContain('Uncommitted');
  });

  test('plans when a tracked folder has become a file', async () => {
    const repo = project({ 'CLAUDE.md': 'Use tabs.\n', 'notes/old.md': 'Old.\n' });
    rmSync(join(repo, 'notes'), { recursive: true });
    writeFiles(repo, { 'CLAUDE.md': 'Use spaces.\n', notes: 'New.\n' });

    expect((await plan(repo, { ...AS_CLAUDE, against: 'HEAD' })).changes).toMatchObject([
      { name: 'CLAUDE.md', how: 'edited' },
    ]);
  });

  test('warns of a changed component that the arm leaves out', async () => {
    const repo = project({ 'CLAUDE.md': 'Use tabs.\n' });
    writeFiles(repo, {
      'CLAUDE.md': 'Use spaces.\n',
      '.claude/agents/helper.md': described('helper', 'helper'),
    });

    expect((await plan(repo, { ...AS_CLAUDE, against: 'HEAD' })).warnings).toContain(
      '.claude/agents/helper.md has changed, and the arm "project" does not give it to the agent. Measure it with --arms native.',
    );
  });

  test.each<[string, Files, boolean]>([
    ["another agent's file", { 'GEMINI.md': 'Use spaces.' }, false],
    ['a file that CLAUDE.md shadows', { 'AGENTS.md': 'Use spaces.' }, false],
    ['the layout of its settings', { '.claude/settings.json': '{"permissions":{}}' }, false],
    ['a permission', { '.claude/settings.json': { permissions: { deny: ['Read'] } } }, true],
    [
      'a hook',
      {
        '.claude/settings.json': {
          permissions: {},
          hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] },
        },
      },
      true,
    ],
  ])('knows whether an edit to %s can matter', async (_name, edit, matters) => {
    const repo = project({ 'CLAUDE.md': 'Use tabs.\n', '.claude/settings.json': { permissions: {} } });
    writeFiles(repo, edit);
    const { groups, noEffect } = await plan(repo, { ...AS_CLAUDE, against: 'HEAD' });

    expect([groups.length, noEffect === undefined]).toEqual(matters ? [2, true] : [0, false]);
  });

  test("follows a hook's script to the scripts that it runs", async () => {
    const repo = project({
      ...hooks('sh scripts/check.sh'),
      'scripts/check.sh': 'if true; then ./tools/lint.sh --fix; fi\n',
      'tools/lint.sh': 'echo old',
    });
    commit(repo, { 'tools/lint.sh': 'echo new' });
    const planned = await plan(repo, { ...AS_CLAUDE, against: 'HEAD^' });

    expect(['base', 'current'].map((arm) => textIn(repo, planned, arm, 'tools/lint.sh'))).toEqual([
      'echo old',
      'echo new',
    ]);
  });

  test('skips the same hook in both arms, though its number has moved', async () => {
    const repo = project({ 'CLAUDE.md': 'Use tabs.', ...hooks('echo kept') });
    writeFiles(repo, { 'CLAUDE.md': 'Use spaces.', ...hooks('echo new', 'echo kept') });
    const planned = await plan(repo, { ...AS_CLAUDE, against: 'HEAD', skip: ['hook:Stop:1'] });

    expect(planned.changes).toMatchObject([{ name: 'CLAUDE.md' }]);
    expect(textIn(repo, planned, 'base', '.claude/settings.json')).toContain('echo kept');
  });

  test('measures the cure of a server that could not start', async () => {
    const repo = project(servers({ command: 'node', args: ['missing.mjs'] }));
    writeFiles(repo, servers(LOCAL));
    const { arms, warnings } = await plan(repo, { ...NATIVE, against: 'HEAD' });

    expect([arms.base?.servers?.length, arms.current?.servers?.length]).toEqual([0, 1]);
    expect(warnings.join()).toContain('The arm "base" runs without mcp:files');
  });
});

describe('a task from history', () => {
  const SOLUTION = 'export const total = (rows) => rows.reduce((sum, row) => sum + row.amount, 0);\n';

  function withTask(later: Files): string {
    const repo = project({ 'README.md': 'The old guide.\n' });
    commit(repo, {
      'assay/tasks/quick/sum-spec.md': `---\ncommit: ${git(repo, 'rev-parse', 'HEAD')}\ncheck: test -f sum.js\n---\n\nAdd sum.js.\n`,
      'assay/tasks/quick/sum/solution/sum.js': SOLUTION,
      'CLAUDE.md': 'Read on.\n@README.md\n',
      ...later,
    });
    return repo;
  }
  const guideIn = (repo: string, { arms }: Plan, arm: string) =>
    readFileSync(
      join(repo, '.assay/trees', Object.values(arms[arm]?.subjects ?? {})[0]?.snapshot ?? '', 'README.md'),
      'utf8',
    );

  test('has an imported project file from its own commit, unless that is the edit under test', async () => {
    const repo = withTask({ 'README.md': 'The new guide.\n' });
    expect(guideIn(repo, await plan(repo, { ...NATIVE, tier: 'quick' }), 'native')).toBe('The old guide.\n');

    writeFiles(repo, { 'README.md': 'The edited guide.\n' });
    const planned = await plan(repo, { ...NATIVE, tier: 'quick', against: 'HEAD' });
    expect(['base', 'current'].map((arm) => guideIn(repo, planned, arm))).toEqual([
      'The new guide.\n',
      'The edited guide.\n',
    ]);
  });

  test('is refused when the set-up repeats its solution', async () => {
    const repo = withTask({ '.claude/skills/sums/SKILL.md': described('sums', 'sums') + SOLUTION });

    await expect(plan(repo, { ...NATIVE, tier: 'quick' })).rejects.toThrow(
      /^\.claude\/skills\/sums\/SKILL\.md:6 +this gives away the task "sum"/,
    );
  });
});

describe('preflight', () => {
  test('names a broken import, a cycle and a link that leaves the repository', async () => {
    const repo = project({
      'CLAUDE.md': 'Ask @someone.\n@docs/gone.md\n@docs/a.md\n',
      'docs/a.md': '\n@../CLAUDE.md\n',
      '.claude/skills/.keep': '',
    });
    symlinkSync(scratchFolder({ 'SKILL.md': described('far', 'far') }), join(repo, '.claude/skills/far'));
    commit(repo, {});
    const { warnings } = await plan(repo, AS_CLAUDE);

    expect(warnings.filter((text) => /^\S+:\d/.test(text))).toEqual([
      expect.stringMatching(/^\.claude\/skills\/far:1 +this is a link to .*outside the repository/),
      expect.stringMatching(/^CLAUDE\.md:2 +@docs\/gone\.md names no file/),
      expect.stringMatching(/^docs\/a\.md:2 .*cycle of imports: CLAUDE\.md → docs\/a\.md → CLAUDE\.md/),
    ]);
  });

  test.each<[string, Files, RegExp]>([
    [
      'a server that cannot start',
      servers({ command: 'no-such-program' }),
      /^\.mcp\.json:3 +the server "files" did not start.*--skip mcp:files/,
    ],
    [
      'a server whose script is missing',
      servers({ command: 'node', args: ['gone.js'] }),
      /Cannot find module .*gone\.js/,
    ],
    [
      'a server whose list never ends',
      servers({ ...LOCAL, env: { CURSOR: 'again' } }),
      /^\.mcp\.json:3 .*"nextCursor" repeats "again"/,
    ],
    [
      'a variable that is not set',
      servers({ ...LOCAL, env: { A: '${NOT_SET_HERE}' } }),
      /^\.mcp\.json:3 .*NOT_SET_HERE is not set/,
    ],
    [
      'a remote server with no consent',
      servers({ type: 'http', url: 'http://127.0.0.1:1/mcp' }),
      /^\.mcp\.json:3 .*--allow-servers files/,
    ],
    ['settings that do not parse', { '.mcp.json': '{\n"mcpServers": [\n' }, /^\.mcp\.json:\d/],
  ])('refuses %s', async (_name, files, message) => {
    await expect(plan(project(files), NATIVE)).rejects.toThrow(message);
  });

  test('refuses a plugin that is nowhere, with its line', async () => {
    const repo = project({ '.claude/settings.json': { enabledPlugins: { 'kit@team': true } } });

    await expect(plan(repo, { ...AS_CLAUDE, ...NATIVE })).rejects.toThrow(
      /^\.claude\/settings\.json:3 +plugin:kit@team cannot start.*claude plugin install kit@team/,
    );
  });

  test('refuses settings with a comment, which Claude Code would ignore', async () => {
    const repo = project({ '.claude/settings.json': '{\n// note\n"permissions": {}}' });

    await expect(plan(repo, { ...AS_CLAUDE, ...NATIVE })).rejects.toThrow(
      /^\.claude\/settings\.json:2 +claude ignores a file with a comment/,
    );
  });

  test('goes on without what is skipped, and knows a misspelt name', async () => {
    const repo = project(servers({ command: 'no-such-program' }));
    const planned = await plan(repo, { ...NATIVE, skip: ['mcp:files'] });

    expect(textIn(repo, planned, 'native', '.mcp.json')).not.toContain('no-such-program');
    await expect(plan(repo, { ...NATIVE, skip: ['mcp:file'] })).rejects.toThrow('Did you mean "mcp:files"?');
  });
});

test("a personal arm has the user's instructions and skills, and no credential or history", async () => {
  const repo = project({ '.gitignore': 'CLAUDE.local.md\n' });
  writeFiles(repo, { 'CLAUDE.local.md': 'Mine here.' });
  process.env.HOME = scratchFolder({
    '.claude/CLAUDE.md': 'Mine.\n@~/notes/style.md\n@~/.claude/.credentials.json\n',
    '.claude/skills/own/SKILL.md': described('own', 'own'),
    '.claude/skills/own/.env': 'KEY=made-up',
    '.claude/.credentials.json': '{}',
    '.claude/history.jsonl': '{}',
    '.claude/settings.json': { env: { KEY: 'made-up' } },
    'notes/style.md': 'Use tabs.',
  });
  const planned = await plan(repo, { arms: ['native', 'mine'] });
  const home = join(repo, '.assay/trees', planned.arms.mine?.native?.home ?? 'none');

  expect(
    readdirSync(home, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['CLAUDE.md', 'SKILL.md', 'style.md']);
  expect(['native', 'mine'].map((arm) => filesOf(repo, planned, arm).includes('CLAUDE.local.md'))).toEqual([
    false,
    true,
  ]);
  expect(planned.arms.native?.native?.home).toBeNull();
});
