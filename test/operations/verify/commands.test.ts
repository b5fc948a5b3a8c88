import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { packagePath } from '../../../lib/base/package-paths.js';
import { generateSet } from '../../../lib/operations/generate-questions/generate.js';
import { verifySet } from '../../../lib/operations/verify/verify.js';
import { loadSet } from '../../../lib/sources/questions/load.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { Cli } from '../../support/cli.js';
import { fact } from '../../support/questions.js';
import { commit, scratchFolder, scratchRepository, type Files } from '../../support/scratch.js';

const code = {
  'src/retry.js': "import './clock.js';\nexport const MAX_TRIES = 5;\n",
  'src/clock.js': 'export const TICK_MS = 250;\n',
  'tools/lint.py': 'WIDTH = 88\n',
};
const question = {
  id: 'L1',
  cls: 'lookup',
  prompt: 'Which constant limits how often failed uploads get repeated?',
  checklist: [fact('f1', 'symbol', 'MAX_TRIES')],
  provenance: { evidence: ['src/retry.js:2'] },
  examples: { right: ['MAX_TRIES'] },
};
const files = { ...code, 'assay/questions/core.json': [question] };

const projectWith = (more: Files = {}) => openProject({ repo: scratchRepository({ ...files, ...more }) });
const findingsWith = async (more: Files) =>
  (await verifySet(await projectWith(more), { backends: false })).findings;

describe('verify', () => {
  test('exits 0 on a sound set, and 1 with the place once its evidence has moved', async () => {
    const cli = new Cli(scratchRepository(files), scratchFolder());
    expect((await cli.ok('verify', '--no-backends')).stdout).toBe('core: 1 question, 0 errors, 0 warnings.');

    commit(cli.root, { 'src/retry.js': '\nexport const ATTEMPTS = 5;\n' });
    expect(await cli.assay('verify', '--no-backends')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining(
        'error: assay/questions/core.json:2  question "L1": "f1" wants "MAX_TRIES"',
      ),
    });
  });

  test('wants no evidence for a question about nothing, whatever its class is called', async () => {
    const trap = {
      id: 'A1',
      cls: 'trap',
      prompt: 'Where is the billing service configured?',
      grader: { type: 'abstain' },
      leak_terms: ['billing'],
      examples: { right: ['There is no billing service.'] },
    };
    expect(await findingsWith({ 'assay/questions/core.json': [trap] })).toEqual([]);
  });

  test('names the file and line of a leak, unless no arm sees the file', async () => {
    expect(await findingsWith({ 'notes.md': `# Notes\n${question.prompt}` })).toMatchObject([
      { level: 'error', message: expect.stringMatching(/notes\.md:2 .*"L1"/) },
    ]);
    expect(await findingsWith({ 'CLAUDE.md': question.prompt })).toEqual([]);
  });

  test('refuses excluded evidence, and only reports what one arm removes', async () => {
    const excluded = await findingsWith({ 'assay/config.json': { sandbox: { exclude: ['src'] } } });
    const removed = await findingsWith({ 'assay/config.json': { arms: { bare: { remove: ['src'] } } } });

    expect(excluded).toMatchObject([{ level: 'error', item: 'L1' }]);
    expect(removed).toMatchObject([
      { level: 'warning', message: 'Arm "bare" cannot reach the evidence of L1.' },
    ]);
  });

  test("finds a fact that a backend's own tool satisfies", async () => {
    const checklist = [fact('f1', 'any-of', ['MAX_TRIES', 'search'])];
    const project = await projectWith({ 'assay/questions/core.json': [{ ...question, checklist }] });

    expect((await verifySet(project, {})).findings).toMatchObject([
      { item: 'L1', message: expect.stringContaining('backend "bm25" satisfy fact "f1"') },
    ]);
  });

  test('finds nothing wrong with the example, which has every class', async () => {
    const repo = scratchRepository({});
    cpSync(packagePath('node_modules', 'commander'), repo, { recursive: true });
    commit(repo, {});

    const project = await openProject({ repo });
    const set = packagePath('examples', 'questions.json');
    const { items } = await loadSet(project, set);

    expect((await verifySet(project, { set, backends: false })).findings).toEqual([]);
    expect(items.length).toBeGreaterThanOrEqual(16);
    expect([...new Set(items.map(({ cls }) => cls))]).toEqual([
      'lookup',
      'structural',
      'blast',
      'arch',
      'abstain',
    ]);
  });
});

describe('generate', () => {
  test.each(['made.json', 'new/made.yaml'])(
    'writes %s, which passes verify and carries its caveat',
    async (name) => {
      const project = await projectWith();
      const out = join(project.root, name);
      await generateSet(project, { out });
      commit(project.root, {});

      expect((await verifySet(project, { set: out, backends: false })).findings).toEqual([]);
      expect((await loadSet(project, out)).source.caveats).toEqual([expect.stringContaining('generated')]);
    },
  );

  test('says which types it skipped, and replaces a file only with --force', async () => {
    const cli = new Cli(scratchRepository({ ...code, 'set.json': 'mine' }), scratchFolder());
    const args = ['generate', '--out', 'set.json', '--path', 'tools'];

    expect(await cli.assay(...args)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('--force'),
    });
    expect(readFileSync(join(cli.root, 'set.json'), 'utf8')).toBe('mine');
    expect(await cli.ok(...args, '--force')).toMatchObject({
      stdout: 'Wrote set.json: 1 T1.',
      stderr: expect.stringContaining('Skipped T5 (cross-link)'),
    });
  });

  test('refuses a folder that the commit does not have', async () => {
    const project = await projectWith();
    const options = { out: join(project.root, 'made.json'), path: 'scr' };

    await expect(generateSet(project, options)).rejects.toThrow('--path: scr is not a folder');
  });
});
