import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { RunOptions } from '../../../lib/domain/run-options.js';
import { chooseArms } from '../../../lib/engine/planner/choose-arms.js';
import { itemWarnings } from '../../../lib/engine/planner/select-items.js';
import { storeFiles } from '../../../lib/runtime/sandbox/snapshot.js';
import { giveSetup, type ArmSetup } from '../../../lib/runtime/setup/given.js';
import { detectSource } from '../../../lib/sources/table.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { treeFolder } from '../../../lib/storage/runs/trees.js';
import { addRichSetup, described } from '../../support/rich-setup.js';
import { sampleFiles } from '../../support/samples.js';
import { commit, scratchRepository, type Files } from '../../support/scratch.js';
import { taskFiles } from '../../support/task-bench.js';

const hook = (command: string) => ({ type: 'command', command });
const SETUP = {
  'CLAUDE.md': 'Rules',
  'src/CLAUDE.md': 'Nested rules',
  '.claude/skills/deploy/SKILL.md': 'Deploy',
  '.claude/skills/deploy/AGENTS.md': 'Part of the skill',
  '.claude/skills/deploy-2/SKILL.md': 'Deploy again',
  '.claude/settings.json': { model: 'kept', hooks: { Stop: [{ hooks: [hook('lint'), hook('notify')] }] } },
  '.mcp.json': { mcpServers: { docs: { command: 'docs-server' } } },
};

async function choose(root: string, options: RunOptions) {
  const project = await openProject({ repo: root });
  const source = detectSource(options, project);
  const loaded = await source.load(project, options);
  const { arms, warnings: ofArms, ...rest } = await chooseArms(project, loaded, options, null);
  const warnings = [...ofArms, ...itemWarnings(source, loaded.items, options)];
  const arm = (id: string) => arms.find((found) => found.id === id);
  const filesOf = async (id: string) => (await giveSetup(arm(id)?.setup as ArmSetup, false)).files;
  const setupOf = async (id: string) => treeFolder(project, await storeFiles(project, await filesOf(id)));
  return { ...rest, ids: arms.map(({ id }) => id), warnings, arm, filesOf, setupOf };
}

const ablate = (files: Files, options: RunOptions = {}, config = {}) =>
  choose(scratchRepository({ ...sampleFiles(1, config), ...files }), { ablate: true, ...options });

test('each arm is without exactly one component', async () => {
  const { ids, arm, filesOf, setupOf } = await ablate(SETUP, { arms: ['hybrid'] });
  const names = [
    '.claude/skills/deploy-2',
    '.claude/skills/deploy',
    'CLAUDE.md',
    'src/CLAUDE.md',
    'hook:Stop:1',
    'hook:Stop:2',
    'mcp:bm25',
    'mcp:docs',
  ];
  expect(ids).toEqual(['whole', ...names.map((name) => `without-${name}`)]);

  const left = (await filesOf('without-.claude/skills/deploy')).map(({ path }) => path);
  expect(left.sort()).toEqual(
    Object.keys(SETUP)
      .filter((path) => !path.includes('/deploy/'))
      .sort(),
  );

  const settings = readFileSync(join(await setupOf('without-hook:Stop:2'), '.claude/settings.json'), 'utf8');
  expect(JSON.parse(settings)).toEqual({ model: 'kept', hooks: { Stop: [{ hooks: [hook('lint')] }] } });

  expect(arm('without-mcp:bm25')?.tools).toEqual(['Read', 'Glob', 'Grep', 'mcp__docs__*']);
  expect(Object.keys(arm('without-mcp:docs')?.backends ?? {})).toEqual(['bm25']);
});

test('components are chosen by name or kind, and a server that is left out is not started', async () => {
  const { ids, arm } = await ablate(SETUP, { components: ['hook', 'CLAUDE.md'] });

  expect(ids).toEqual(['whole', 'without-CLAUDE.md', 'without-hook:Stop:1', 'without-hook:Stop:2']);
  expect(arm('whole')?.backends).toEqual({});
});

test('a link goes with the file that it leads to', async () => {
  const root = scratchRepository({ ...sampleFiles(1, {}), 'AGENTS.md': 'Rules' });
  symlinkSync('AGENTS.md', join(root, 'CLAUDE.md'));
  commit(root, {});
  const { ids, filesOf } = await choose(root, { ablate: true });

  expect(ids).toEqual(['whole', 'without-AGENTS.md']);
  expect(await filesOf('without-AGENTS.md')).toEqual([]);
});

test('a linked skill, an imported file and a plugin are components, and an import goes without its file', async () => {
  const root = scratchRepository(sampleFiles(1, {}));
  addRichSetup(root);
  const { ids, setupOf, neverLoaded } = await choose(root, { ablate: true, arms: ['native'], set: 'sample' });

  expect(ids).toEqual(
    expect.arrayContaining(
      ['.claude/skills/deploy', 'docs/rules.md', 'plugin:kit@team', 'mcp:files'].map(
        (name) => `without-${name}`,
      ),
    ),
  );
  expect(new Set(ids).size).toBe(ids.length);
  expect(readFileSync(join(await setupOf('without-docs/rules.md'), 'CLAUDE.md'), 'utf8')).not.toContain(
    '@docs',
  );
  expect(neverLoaded?.map(({ name }) => name)).toEqual(expect.arrayContaining(['AGENTS.md', '.cursorrules']));
  expect(neverLoaded?.map(({ name }) => name)).not.toContain('mcp:files');
});

test('a subagent is tested in a native arm, and listed as never loaded in any other', async () => {
  const files = { '.claude/agents/reviewer.md': described('reviewer', 'reviewer') };
  const other = await ablate(files, { components: ['subagent'] });

  expect((await ablate(files, { components: ['subagent'], arms: ['native'] })).ids).toEqual([
    'whole',
    'without-.claude/agents/reviewer.md',
  ]);
  expect(other).toMatchObject({
    ids: ['whole'],
    noEffect: expect.stringContaining('never loaded'),
    warnings: [expect.stringContaining('--arms native')],
  });
});

test('an injected file is no longer injected in the arm without it', async () => {
  const { arm } = await ablate(
    { 'CLAUDE.md': 'Rules' },
    {},
    { arms: { pasted: { inject: ['CLAUDE.md', 'src/*'] } } },
  );
  expect(arm('without-CLAUDE.md')?.inject).toEqual(['src/*']);
});

test('on fixtures it says what cannot be tested, and that the heavy task is missing', async () => {
  const { ids, warnings } = await ablate(
    { ...SETUP, ...taskFiles('a', []) },
    { tier: 'quick', components: ['instructions'] },
  );

  expect(ids).toEqual(['whole', 'without-CLAUDE.md']);
  expect(warnings).toEqual([
    expect.stringContaining('src/CLAUDE.md'),
    expect.stringContaining('no heavy task'),
  ]);
});

test.each<[string, Files, RunOptions, RegExp]>([
  ['an empty set-up', {}, {}, /nothing to take away/],
  ['an unknown component', SETUP, { components: ['skills'] }, /Did you mean "skill"/],
  ['several arms', SETUP, { arms: ['grep', 'bm25'] }, /one arm at most/],
  [
    'broken settings',
    { '.claude/settings.json': '{\n"hooks": [' },
    {},
    /\.claude\/settings\.json:2 {2}this is not valid JSON/,
  ],
])('refuses %s', async (_name, files, options, message) => {
  await expect(ablate(files, options)).rejects.toThrow(message);
});

test.each([
  [{ grep: {}, coder: { allowedTools: ['Read', 'Edit'] } }, ['coder']],
  [{ grep: {} }, ['project']],
])('tasks run only on arms that can change files', async (arms, ids) => {
  const root = scratchRepository({ ...taskFiles('a', []), 'assay/config.json': { arms } });
  expect(await choose(root, { tier: 'quick' })).toMatchObject({ ids });
});
