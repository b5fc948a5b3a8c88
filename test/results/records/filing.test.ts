import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { sha256 } from '../../../lib/base/hash.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import { checkRecords } from '../../../lib/results/records/check.js';
import { readHistory } from '../../../lib/results/records/history.js';
import { recordNotes } from '../../../lib/results/records/write.js';
import { renderText } from '../../../lib/results/report/text.js';
import type { Project } from '../../../lib/storage/project/project.js';
import { Cli } from '../../support/cli.js';
import { healthbenchFiles } from '../../support/dataset-files.js';
import { HUB_REVISION, startHub } from '../../support/hub.js';
import { storedDatasetRun } from '../../support/recorded-run.js';
import { commit, git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

const LITE = 'assay/results/lite/sample';
const backends = { mine: { mcp: { command: 'mine' }, code: 'src', schemaText: '{"version": 3}' } };
const results = async (project: Project, env = {}) =>
  (await checkRecords(project, env)).map(({ result }) => result);

describe('a record', () => {
  test('pins the commit, the code under test, its lock file and its schema', async () => {
    const root = scratchRepository({ 'src/index.js': '1', 'src/uv.lock': 'locked', 'yarn.lock': 'other' });
    git(root, 'tag', 'v1.2');
    const record = await (await storedDatasetRun({ root, plan: { backends } })).write();

    expect(record.code).toMatchObject({
      git_commit: git(root, 'rev-parse', 'HEAD'),
      git_describe: 'v1.2',
      git_dirty: false,
      subject_tree: git(root, 'rev-parse', 'HEAD:src'),
      lockfile_sha256: sha256('locked'),
    });
    expect(record.backends.mine?.schema).toEqual({ version: '3', sha256: sha256('{"version": 3}') });
  });

  test('holds no question, source, answer or error text', async () => {
    const row = () => ({
      error: 'herrings',
      answer: 'herrings',
      grade_detail: 'herrings',
      notes: ['herrings'],
    });
    const { run, write } = await storedDatasetRun({ row, plan: { warnings: ['herrings'] } });
    await write();

    const text = /herrings|rent is|gulls|tide tables/i;
    expect(readFileSync(join(run.folder, 'run.json'), 'utf8')).toMatch(text);
    expect(readFileSync(join(run.folder, 'record.json'), 'utf8')).not.toMatch(text);
  });

  test("weighs legalbench-rag's sources equally, as the report shows, with a failure as 0", async () => {
    const row = (index: number) => (index === 2 ? { outcome: 'timeout' as const, score: null } : {});
    const { run, write } = await storedDatasetRun({ row });

    expect((await write()).groups[0]?.aggregate.score).toEqual({ mean: 0.5, n: 3 });
    expect(renderText(buildReport(await run.read()))).toMatch(/0\.6667[^]*authors sum it[^]*score +0\.5000/);
  });

  test("clips healthbench's mean, and not each example", async () => {
    const meanOf = async (...scores: number[]) => {
      const row = (index: number) => ({ score: scores[index] });
      const { write } = await storedDatasetRun({ dataset: 'healthbench', files: healthbenchFiles(), row });
      return (await write()).groups[0]?.aggregate.score?.mean;
    };

    expect(await meanOf(1, -0.5)).toBe(0.25);
    expect(await meanOf(0.25, -1)).toBe(0);
  });
});

describe('filing', () => {
  test('a lite run is filed with its trace and a notice, which leave the tree clean for the next', async () => {
    const { project, write } = await storedDatasetRun();
    await write();
    const next = await (await storedDatasetRun({ root: project.root, id: 'next' })).write();

    expect(readdirSync(join(project.root, LITE))).toEqual(['record.json', 'trace.jsonl.gz']);
    expect(readFileSync(join(project.root, 'assay/results/NOTICE'), 'utf8')).toContain('CC BY-NC 4.0');
    expect(next.filing.folder).toBe('assay/results/lite/next');
  });

  test('a trace that the terms keep off the web is not filed with its record', async () => {
    const { project, write } = await storedDatasetRun({ dataset: 'healthbench', files: healthbenchFiles() });

    expect(recordNotes(await write()).join()).toContain('Its trace stays in .assay');
    expect(readdirSync(join(project.root, LITE))).toEqual(['record.json']);
    expect(await results(project)).toEqual(['ok', 'ok']);

    rmSync(project.stateDir, { recursive: true });
    expect(await results(project)).toEqual(['unchecked']);
  });

  test('advises another try for a missing upload setting, but not for a changed file named "upload"', async () => {
    const dirty = scratchRepository({ 'a.txt': '' });
    writeFiles(dirty, { 'upload.js': '' });

    expect(recordNotes(await (await storedDatasetRun({ root: dirty })).write())).toEqual([
      'The record is not filed: the tree had uncommitted changes (upload.js).',
    ]);
    expect(recordNotes(await (await storedDatasetRun({ mode: 'full' })).write())).toEqual([
      expect.stringContaining('"assay records --file sample" tries again.'),
    ]);
  });

  test('anything else stays in .assay, with the reason', async () => {
    const reasonOf = async ({ project, write }: Awaited<ReturnType<typeof storedDatasetRun>>) => {
      const { filing } = await write();
      expect(existsSync(join(project.root, 'assay/results'))).toBe(false);
      return filing.reasons.join();
    };

    const dirty = scratchRepository({ 'a.txt': '' });
    writeFiles(dirty, { 'new.txt': '' });
    expect(await reasonOf(await storedDatasetRun({ root: dirty }))).toContain(
      'uncommitted changes (new.txt)',
    );
    expect(await reasonOf(await storedDatasetRun({ root: scratchFolder() }))).toContain('git repository');
    expect(await reasonOf(await storedDatasetRun({ mode: 'full' }))).toContain('BENCH_TRACE_REPO is not set');
    expect(await reasonOf(await storedDatasetRun({ row: () => ({ outcome: 'api_error' }) }))).toContain(
      'void',
    );

    const estimated = await storedDatasetRun();
    await estimated.reserve();
    expect(await reasonOf(estimated)).toContain('usage of some model calls is unknown');

    const halted = await storedDatasetRun();
    await halted.run.setState('halted');
    expect(await reasonOf(halted)).toContain('halted');

    const edited = await storedDatasetRun({
      root: scratchRepository({ 'src/a.js': '1' }),
      plan: { backends },
    });
    commit(edited.project.root, { 'src/a.js': '2' });
    expect(await reasonOf(edited)).toContain('changed while it ran');
  });

  test('the record of an earlier run with the same id is not overwritten', async () => {
    const { project, write } = await storedDatasetRun();
    const first = await write();
    rmSync(project.stateDir, { recursive: true });

    const second = await (await storedDatasetRun({ root: project.root })).write();
    expect(second.filing.reasons.join()).toContain('another run');
    expect(readFileSync(join(project.root, LITE, 'record.json'), 'utf8')).toContain(first.record_sha256);
  });
});

describe('a full trace', () => {
  test('goes to a new private dataset, and a failed upload can be repeated from the command line', async () => {
    const hub = await startHub();
    const { project, run, write } = await storedDatasetRun({ mode: 'full' });
    hub.state.isDown = true;
    expect(recordNotes(await write(hub.env)).join()).toMatch(/upload failed.*records --file sample/);

    hub.state.isDown = false;
    const cli = new Cli(project.root, scratchFolder(), hub.env);
    expect((await cli.ok('records', '--file', 'sample')).stderr).toContain('assay/results/full/sample');

    const path = 'runs/sample/trace.jsonl.gz';
    const local = readFileSync(join(run.folder, 'trace.jsonl.gz'));
    hub.requests.length = 0;
    expect((await write(hub.env)).trace).toMatchObject({
      path,
      revision: HUB_REVISION,
      sha256: sha256(local),
    });
    expect([hub.requests, hub.state.isPrivate, hub.state.files.get(path)]).toEqual([[], true, local]);
    expect(readdirSync(join(project.root, 'assay/results/full/sample'))).toEqual(['record.json']);

    expect(await results(project, hub.env)).toEqual(['ok', 'ok']);
    hub.state.files.set(path, Buffer.from('changed'));
    expect(await results(project, hub.env)).toEqual(['failed', 'ok']);
  });

  test('is never sent to a public dataset', async () => {
    const hub = await startHub(false);
    const { filing } = await (await storedDatasetRun({ mode: 'full' })).write(hub.env);

    expect(filing.reasons.join()).toContain('team/traces is public');
    expect(hub.requests.map(({ method }) => method)).toEqual(['GET']);
  });
});

describe('assay records', () => {
  test('--check catches one changed byte of a trace', async () => {
    const { project, write } = await storedDatasetRun();
    const cli = new Cli(project.root, scratchFolder());
    await write();
    expect((await cli.ok('records', '--check')).stdout).toContain('2 of 2 records verified');

    const file = join(project.root, LITE, 'trace.jsonl.gz');
    writeFileSync(
      file,
      readFileSync(file).map((byte, index) => (index === 40 ? byte ^ 1 : byte)),
    );
    expect(await cli.assay('records', '--check')).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining(`${LITE}: trace.jsonl.gz has changed`),
    });
  });

  test.each([
    ['an edited score', (text: string) => text.replace('"mean": 1', '"mean": 2'), 'failed'],
    ['an added field', (text: string) => text.replace('{', '{"verified": true,'), 'failed'],
    ['a cut-off file', (text: string) => text.slice(0, 100), 'failed'],
    ['other line ends', (text: string) => text.replaceAll('\n', '\r\n'), 'ok'],
  ])('--check on a record with %s', async (_change, edit, result) => {
    const { project, write } = await storedDatasetRun();
    await write();
    const file = join(project.root, LITE, 'record.json');
    writeFileSync(file, edit(readFileSync(file, 'utf8')));

    expect(await results(project)).toEqual([result, 'ok']);
  });

  test('lists scores over time, and warns only once the judge differs', async () => {
    const root = scratchRepository({ 'a.txt': '' });
    const file = async (id: string, model: string, score: number) => {
      const plan = { judge: { model, samples: 1 } };
      await (await storedDatasetRun({ root, id, plan, row: () => ({ score }) })).write();
    };

    await file('older', 'strict', 0.25);
    await file('newer', 'strict', 0.5);
    expect((await readHistory(root)).warnings).toEqual([]);

    await file('last', 'kind', 1);
    expect((await new Cli(root, scratchFolder()).ok('records')).stdout).toMatch(
      /older.*0\.2500.*\n.*newer.*0\.5000.*\n.*last.*1\.0000[^]*small with strict and small with\s+kind/,
    );
  });
});
