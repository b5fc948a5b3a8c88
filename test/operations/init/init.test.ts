import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Ajv } from 'ajv';
import { Command } from 'commander';
import { COMMANDS } from '../../../client/command-table.js';
import { packagePath } from '../../../lib/base/package-paths.js';
import { initProject } from '../../../lib/operations/init/init.js';
import { jsonSchemas } from '../../../lib/operations/init/json-schemas.js';
import { chooseStarter } from '../../../lib/operations/init/starter-config.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { startHttpServer } from '../../support/http-server.js';
import { commit, git, scratchFolder, scratchRepository } from '../../support/scratch.js';

const code = { 'app.py': 'PORT = 8080\n', 'CLAUDE.md': '## Style\n## Tests\n' };
const init = async (repo: string) => initProject(await openProject({ repo }), { PATH: '' });
const textOf = (...parts: string[]) => readFileSync(join(...parts), 'utf8');
const jsonOf = (...parts: string[]) => JSON.parse(textOf(...parts)) as { $schema: string };
const fits = (schema: object, value: unknown) => new Ajv({ strict: false }).validate(schema, value);

function pathWith(...agents: string[]): string {
  const folder = scratchFolder(Object.fromEntries(agents.map((agent) => [agent, '#!/bin/sh\n'])));
  for (const agent of agents) chmodSync(join(folder, agent), 0o755);
  return folder;
}

test('init writes a configuration and a set that fit the schemas they link', async () => {
  const repo = scratchRepository(code);
  const { ready, notes } = await init(repo);

  expect(ready).toBe(true);
  expect(notes.join()).toContain('not a language model');
  expect((await openProject({ repo })).config.defaults).toMatchObject({
    agents: ['api'],
    models: ['offline'],
  });
  expect(textOf(repo, 'assay/questions/generated.json')).not.toContain('CLAUDE.md');

  for (const file of ['assay/config.json', 'assay/questions/generated.json']) {
    const written = jsonOf(repo, file);
    expect(fits(jsonOf(repo, file, '..', written.$schema), written)).toBe(true);
  }
});

test('the schemas allow comment keys at any depth, and no other unknown key', () => {
  const { config, set } = jsonSchemas();

  expect(fits(config, { _a: 1, arms: { _b: 'why', grep: { _c: [] } } })).toBe(true);
  expect(fits(config, { arms: { grep: { allowedTool: [] } } })).toBe(false);
  expect(fits(set, jsonOf(packagePath('examples', 'questions.json')))).toBe(true);
  expect(fits(set, [{ id: 'L1', cls: 'lookup', prompt: 'Where?', cheklist: [] }])).toBe(false);
});

/** A vendor's key, and a server with its list of models. */
async function vendorWith(key: string, url: string, list: object | null) {
  const server = await startHttpServer((_request, response) =>
    response.writeHead(list ? 200 : 404).end(JSON.stringify(list)),
  );
  return { [key]: 'made-up', [url]: server.url };
}

test.each([
  [['claude'], {}, 'claude', 'offline'],
  [[], { LLM_MODEL_ID: 'qwen' }, 'api', 'qwen'],
])('with %j on PATH and %j, it chooses %s and %s', async (agents, env, agent, model) => {
  expect(await chooseStarter({ ...env, PATH: pathWith(...agents) })).toMatchObject({ agent, model });
});

test("the model is the newest of the provider's mid-priced line that is open and has a price", async () => {
  const gpt = await vendorWith('OPENAI_API_KEY', 'OPENAI_BASE_URL', {
    data: [
      { id: 'gpt-5', shutdown_date: '2020-01-01' },
      { id: 'gpt-6-sol', shutdown_date: '2999-01-01' },
      { id: 'gpt-99-sol' },
      { id: 'gpt-6-astra' },
      { id: 'gpt-5.4' },
      { id: 'gpt-5.5', shutdown_date: null },
    ],
  });
  const gemini = await vendorWith('GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', {
    models: ['2.5-pro', '3.5-flash', '3.5-flash-lite'].map((name) => ({ name: `models/gemini-${name}` })),
  });

  expect(await chooseStarter({ ...gpt, PATH: '' })).toMatchObject({ agent: 'api', model: 'gpt-5.5' });
  expect(await chooseStarter({ ...gemini, PATH: pathWith('claude', 'gemini') })).toMatchObject({
    agent: 'gemini',
    model: 'gemini-3.5-flash',
  });
});

test('a provider with no list gets its usual model, and a note that nothing confirms it', async () => {
  const env = await vendorWith('ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', null);

  expect(await chooseStarter({ ...env, PATH: pathWith('claude') })).toMatchObject({
    agent: 'claude',
    model: 'claude-sonnet-4-6',
    notes: expect.arrayContaining([expect.stringContaining('gave no list')]),
  });
});

test('nothing that exists is changed', async () => {
  const own = {
    'assay/config.yaml': 'defaults: { reps: 7 }\n',
    'assay/questions/mine.csv': 'question,answer\nPort?,8080\n',
    'assay/schemas/set.schema.json': '{}',
  };
  const repo = scratchRepository({ ...code, ...own });
  await init(repo);

  expect(git(repo, 'status', '--porcelain')).toBe('?? assay/schemas/config.schema.json');
  expect((await init(repo)).written).toEqual([]);
});

test("kgbench's files are not hidden behind a new folder", async () => {
  const repo = scratchRepository({ ...code, 'config/kgbench/arms.json': {} });

  expect((await init(repo)).notes).toEqual([expect.stringContaining('kgbench')]);
  expect(existsSync(join(repo, 'assay'))).toBe(false);
});

test('before the first commit it says what is missing, and finishes the job afterwards', async () => {
  const repo = scratchFolder(code);
  git(repo, 'init', '--quiet');
  expect(await init(repo)).toMatchObject({
    ready: false,
    notes: expect.arrayContaining([expect.stringContaining('no commits')]),
  });

  commit(repo, {});
  expect(await init(repo)).toMatchObject({
    ready: true,
    written: [join(repo, 'assay/questions/generated.json')],
  });
});

test('a project that gives no questions is ready when tasks can be made of it, and not otherwise', async () => {
  const go = await init(
    scratchRepository({ 'go.mod': 'module shop\n\ngo 1.22\n', 'a.go': 'package shop\n' }),
  );
  expect(go.ready).toBe(true);
  expect(go.next.map(({ command }) => command)).toEqual([
    'assay doctor',
    'assay generate --tasks 100',
    'assay run --against HEAD',
  ]);

  const bare = await init(scratchRepository({ 'notes.txt': 'text\n' }));
  expect(bare).toMatchObject({ ready: false, next: [] });
  expect(bare.notes.join()).toContain('nothing to derive a question from');
});

test('the skill goes where each installed agent loads it, only when asked for, and an edited one is kept', async () => {
  const repo = scratchRepository(code);
  const [claude, shared] = ['.claude', '.agents'].map((name) => join(repo, name, 'skills/assay/SKILL.md'));
  const withSkill = async (...agents: string[]) =>
    initProject(await openProject({ repo }), { PATH: pathWith(...agents) }, { skill: true });

  await init(repo);
  expect(existsSync(join(repo, '.claude'))).toBe(false);
  expect((await withSkill('claude')).written).toEqual([claude]);

  writeFileSync(claude, 'Mine.');
  expect((await withSkill('claude', 'codex', 'gemini')).written).toEqual([shared]);
  expect(textOf(claude)).toBe('Mine.');
});

test.each(
  [...textOf(packagePath('config/skill/SKILL.md')).matchAll(/`assay ([^`]+)`/g)].map(([, line]) => line),
)('the skill\'s "assay %s" is a command with such flags', async (line) => {
  const [name, ...words] = line.split(' ');
  const command = new Command(name);
  (await COMMANDS.find((entry) => entry.name === name).load()).define(command);

  const flags = words.filter((word) => word.startsWith('--'));
  expect(command.options.map(({ long }) => long)).toEqual(expect.arrayContaining(flags));
});

async function initWithKey(repo: string) {
  const env = await vendorWith('ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', null);
  return initProject(await openProject({ repo }), { ...env, PATH: pathWith('claude') });
}

test('once a key is set, a second init chooses a model, and keeps the edits made meanwhile', async () => {
  const repo = scratchRepository(code);
  const file = join(repo, 'assay/config.json');
  await init(repo);
  writeFileSync(file, textOf(file).replace('"budgetUsd": 100', '"budgetUsd": 7'));

  const { written, kept } = await initWithKey(repo);
  expect(written).toEqual([file]);
  expect(kept).not.toContain(file);
  expect((await openProject({ repo })).config.defaults).toMatchObject({
    agents: ['claude'],
    models: ['claude-sonnet-4-6'],
    budgetUsd: 7,
  });
  expect(textOf(file)).not.toContain('_models');
});

test('an offline model that the user chose is kept when a key is set', async () => {
  const repo = scratchRepository({ ...code, 'assay/config.json': { defaults: { models: ['offline'] } } });
  await init(repo);
  const { written, notes } = await initWithKey(repo);

  expect(written).toEqual([]);
  expect(notes.join()).toContain('set "agents": ["claude"] and "models": ["claude-sonnet-4-6"]');
});
