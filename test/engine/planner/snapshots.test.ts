import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { planRun } from '../../../lib/engine/planner/planner.js';
import { openProject } from '../../../lib/storage/project/project.js';
import { questions } from '../../support/samples.js';
import { git, writeFiles } from '../../support/scratch.js';
import { base, filesOf, plan, repository, snapshotOf } from './rig.js';

describe('what an arm sees', () => {
  const setup = {
    'CLAUDE.md': 'rules',
    'src/AGENTS.md': 'more',
    '.claude/skills/a/SKILL.md': 'skill',
    'docs/a.md': 'docs',
  };

  it('never includes the key, old results, chat logs or excluded files', async () => {
    const files = {
      'my set.json': questions(1),
      'assay/results/old.json': '{}',
      'a/.specstory/chat.md': 'x',
      'notes/n': 'x',
    };
    const repo = repository({ sandbox: { exclude: ['notes'] } }, files);

    expect(filesOf(repo, await plan(repo, { set: join(repo, 'my set.json') }))).toEqual(['src/answer.txt']);
    expect(git(repo, 'status', '--porcelain')).toBe('');
  });

  it("never includes Assay's configuration, even in a folder named config", async () => {
    const repo = repository({}, { 'config/assay.json': base });
    const project = await openProject({ repo, config: join(repo, 'config/assay.json') });

    expect(filesOf(repo, (await planRun(project, {})).plan)).toEqual(['src/answer.txt']);
  });

  it('follows instructions, overlay, remove, inject and workspace', async () => {
    const arms = {
      grep: {},
      routed: { instructions: true },
      rules: { instructions: true, overlay: 'assay/overlays/new' },
      bare: { remove: ['docs/**'] },
      monolith: {
        allowedTools: [],
        workspace: 'empty',
        promptPrefix: 'Read on.',
        inject: ['CLAUDE.md', 'docs/**/*.md'],
      },
    };
    const set = [
      { ...questions(1)[0], provenance: { evidence: ['docs/a.md:1'] } },
      { ...questions(2)[1], provenance: { evidence: ['src/answer.txt'] } },
    ];
    const repo = repository(
      { arms },
      { ...setup, 'assay/overlays/new/CLAUDE.md': 'new rules', 'assay/questions/sample.json': set },
    );
    const planned = await plan(repo, { agents: ['api'], models: ['offline'] });

    expect(filesOf(repo, planned)).toEqual(['docs/a.md', 'src/answer.txt']);
    expect(filesOf(repo, planned, 'routed')).toEqual([...Object.keys(setup), 'src/answer.txt'].sort());
    expect(readFileSync(join(snapshotOf(repo, planned, 'rules'), 'CLAUDE.md'), 'utf8')).toBe('new rules');
    expect(filesOf(repo, planned, 'bare')).toEqual(['src/answer.txt']);
    expect(planned.arms.monolith?.subjects.repository).toMatchObject({
      snapshot: null,
      preamble: 'Read on.\n\n===== CLAUDE.md =====\nrules\n\n===== docs/a.md =====\ndocs\n\n',
    });
    expect(Object.values(planned.arms).map(({ unreachable }) => unreachable)).toEqual([
      [],
      [],
      [],
      ['Q1'],
      ['Q2'],
    ]);
  });

  it('differs only in the set-up under --against, which refuses identical ones', async () => {
    const repo = repository({}, setup);
    await expect(plan(repo, { against: 'HEAD' })).rejects.toThrow(/nothing to compare/);

    writeFiles(repo, { 'CLAUDE.md': 'edited', 'src/answer.txt': 'edited' });
    const planned = await plan(repo, { against: 'HEAD' });
    const read = (arm: string) =>
      ['CLAUDE.md', 'src/answer.txt'].map((path) =>
        readFileSync(join(snapshotOf(repo, planned, arm), path), 'utf8'),
      );

    expect([read('base'), read('current')]).toEqual([
      ['rules', 'widgets\n'],
      ['edited', 'widgets\n'],
    ]);
    expect(planned.reference).toBe('base');
    expect(planned.warnings).toEqual(['Uncommitted changes are not measured: src/answer.txt.']);
  });

  it('includes what sandbox.setup made, which runs once', async () => {
    const repo = repository({ sandbox: { setup: 'date +%N > made' } });
    const made = async () => readFileSync(join(snapshotOf(repo, await plan(repo)), 'made'), 'utf8');

    expect(await made()).toBe(await made());
    expect(existsSync(join(repo, 'made'))).toBe(false);
  });
});
