import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { processNamespace } from '../../../lib/base/processes.js';
import { planSchema } from '../../../lib/domain/plan.js';
import { collectGarbage, type GcOptions } from '../../../lib/operations/gc/gc.js';
import { saveIngest } from '../../../lib/runtime/backends/ingests.js';
import { releaseInUse, whileNothingIsMarked } from '../../../lib/storage/runs/in-use.js';
import { RunStore, type RunState, type Storage } from '../../../lib/storage/runs/run-store.js';
import { findRun, listRuns } from '../../../lib/storage/runs/runs.js';
import { ensureTree, findTree } from '../../../lib/storage/runs/trees.js';
import { folderStore } from '../../../lib/storage/store/folder-store.js';
import { fingerprintsUnder } from '../../support/long-conversations.js';
import { storedDatasetRun } from '../../support/recorded-run.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
const treeId = (name: string) => `${name}-0123456789abcdef`;

function storageIn(stateDir = scratchFolder(), location = stateDir): Storage {
  return { stateDir, store: folderStore(location) };
}

function addTrees({ stateDir }: Storage, ...names: string[]): void {
  for (const name of names) writeFiles(stateDir, { [`trees/${treeId(name)}/file`]: 'x'.repeat(50_000) });
}

const treesIn = ({ stateDir }: Storage) =>
  readdirSync(join(stateDir, 'trees'))
    .map((name) => name.split('-')[0])
    .sort();
const runsIn = async (storage: Storage) => (await listRuns(storage)).map(({ id }) => id).sort();

/** A run that ended `days` ago, and whose plan names these trees. */
async function addRun(
  storage: Storage,
  id: string,
  days: number,
  trees: string[],
  status: RunState['status'] = 'complete',
) {
  const run = new RunStore(storage, id);
  const about = {
    schema_version: 1,
    id,
    createdAt: daysAgo(100).toISOString(),
    assayVersion: '0.1.0',
    reps: 1,
  };
  const contents = { source: { kind: 'set', name: 'core' }, items: [], groups: [], reference: 'a' };

  addTrees(storage, ...trees);
  await run.createPlan(planSchema.parse({ ...about, ...contents, options: { trees: trees.map(treeId) } }));
  await run.ledger.setCap(1);
  await run.store.put(
    run.key('state.json'),
    JSON.stringify({ schema_version: 1, status, reason: null, at: daysAgo(days) }),
  );
  writeFiles(run.folder, { 'results.jsonl': '' });
  return run;
}

const gc = (storage: Storage, options: GcOptions = {}, open: string[] | null = null) =>
  collectGarbage(storage, options, (run) => Promise.resolve(open && open.includes(run)));

afterEach(releaseInUse);

test('frees the trees that no run names, and no run, however old', async () => {
  const storage = storageIn();
  await addRun(storage, 'old', 90, ['used']);
  addTrees(storage, 'unused');
  const before = fingerprintsUnder(storage.stateDir);

  const planned = await gc(storage, { dryRun: true });
  expect(fingerprintsUnder(storage.stateDir)).toEqual(before);
  expect(planned.freed).toEqual([
    { kind: 'tree', name: `trees/${treeId('unused')}`, bytes: planned.freed_bytes },
  ]);
  expect(planned.freed_bytes).toBeGreaterThan(50_000);

  expect(await gc(storage)).toEqual({ ...planned, dry_run: false });
  expect([treesIn(storage), await runsIn(storage)]).toEqual([['used'], ['old']]);
});

test.each([
  ['the state folder', () => storageIn()],
  ['a folder of its own', () => storageIn(scratchFolder(), scratchFolder())],
])(
  'deletes the runs that ended before the given age, with the trees that only they use, from %s',
  async (_name, open) => {
    const storage = open();
    const old = await addRun(storage, 'old', 31, ['own', 'shared']);
    await addRun(storage, 'old-but-resumed', 29, ['shared']);

    const { freed } = await gc(storage, { runsOlderThan: 30 });
    expect(freed.map(({ name }) => name)).toEqual(['old', `trees/${treeId('own')}`]);
    expect([treesIn(storage), await storage.store.list('runs')]).toEqual([['shared'], ['old-but-resumed']]);
    expect(existsSync(old.folder)).toBe(false);
  },
);

test('keeps a run that is open, that may be, or that a command is reading, and says why', async () => {
  const storage = storageIn();
  await addRun(storage, 'crashed', 9, ['crashed'], 'running');
  await addRun(storage, 'read', 9, ['read']);
  await findRun(storage, 'read');

  expect((await gc(storage, { runsOlderThan: 1 })).kept).toEqual([
    { name: 'run crashed', reason: 'it may be open. "assay cancel crashed" closes it.' },
    { name: 'run read', reason: 'a command is using it.' },
  ]);

  await addRun(storage, 'resumed', 9, ['resumed']);
  await gc(storage, { runsOlderThan: 1 }, ['resumed']);
  expect([treesIn(storage), await runsIn(storage)]).toEqual(Array(2).fill(['read', 'resumed']));
});

test('keeps the trees of a run that is still being planned, until its command has ended or died', async () => {
  const storage = storageIn();
  addTrees(storage, 'found', 'theirs');
  await findTree(storage, treeId('found'));
  await ensureTree(storage, treeId('built'), () => Promise.resolve());
  const other = execa('sleep', ['60'], { reject: false });
  writeFiles(storage.stateDir, {
    [`in-use/${processNamespace()}.${other.pid ?? 0}.uses`]: `trees/${treeId('theirs')}\n`,
  });

  await gc(storage).finally(() => other.kill('SIGKILL') && once(other, 'exit'));
  expect(treesIn(storage)).toEqual(['built', 'found', 'theirs']);

  await other;
  releaseInUse();
  await gc(storage);
  expect([treesIn(storage), readdirSync(join(storage.stateDir, 'in-use'))]).toEqual([[], []]);
});

test('a command that wants a tree while gc is choosing waits, and then sees that it has gone', async () => {
  const storage = storageIn();
  addTrees(storage, 'going');

  const [finding] = await whileNothingIsMarked(storage.stateDir, async () => {
    const found = findTree(storage, treeId('going'));
    await sleep(100);
    renameSync(join(storage.stateDir, 'trees'), join(storage.stateDir, 'aside'));
    return [found];
  });
  expect(await finding).toBeNull();
});

test.each<[string, (storage: Storage) => unknown]>([
  ['is damaged', ({ store }) => store.put('runs/other/run.json', '{')],
  ['is too new', ({ store }) => store.put('runs/other/run.json', '{"schema_version":9}')],
  ['is in another store', ({ stateDir }) => addRun(storageIn(stateDir, scratchFolder()), 'other', 9, [])],
])('frees no tree while the plan of a run %s', async (_name, addOther) => {
  const storage = storageIn();
  addTrees(storage, 'unused');
  await addOther(storage);

  const { freed, kept } = await gc(storage, { runsOlderThan: 0 });
  expect(freed).toEqual([]);
  expect(kept.at(-1)?.reason).toContain('may be needed by other');
});

test('keeps an index that a model was paid to build, until it is as old as the runs to delete', async () => {
  const storage = storageIn();
  addTrees(storage, 'index');
  const usage = { llm_calls: 1, input_tokens: 1, output_tokens: 1, cost_usd: 40 };
  await saveIngest(storage.store, treeId('index'), { backend: 'graph', model: 'm', bytes: null, usage });
  await sleep(5);

  expect((await gc(storage)).kept[0]?.reason).toContain('paid');
  expect((await gc(storage, { runsOlderThan: 1 })).freed).toEqual([]);
  expect((await gc(storage, { runsOlderThan: 0 })).freed).toHaveLength(1);
});

test("keeps a dataset's files for as long as a run of a dataset", async () => {
  const { project } = await storedDatasetRun();
  writeFiles(project.stateDir, {
    'datasets/downloads/a': 'a',
    [`datasets/corpora/${'0'.repeat(64)}/a`]: 'a',
  });
  const freedBy = async (options: GcOptions) => (await gc(project, options)).freed.map(({ name }) => name);

  expect(await freedBy({})).toEqual([`datasets/corpora/${'0'.repeat(64)}`]);
  expect(await freedBy({ runsOlderThan: 0 })).toEqual(['sample', 'datasets/downloads']);
});

test('a deletion that was cut short leaves no run with fewer results, and the next gc finishes it', async () => {
  const storage = storageIn();
  await addRun(storage, 'old', 9, []);
  await addRun(storage, 'new', 0, []);
  const failing = {
    ...storage,
    store: { ...storage.store, remove: () => Promise.reject(new Error('Killed.')) },
  };

  await expect(gc(failing, { runsOlderThan: 1 })).rejects.toThrow('Killed.');
  await expect(new RunStore(storage, 'old').read()).rejects.toThrow('run.json');
  expect((await findRun(storage)).id).toBe('new');

  await gc(storage);
  expect(await storage.store.list('runs')).toEqual(['new']);
});

test('removes what killed commands left, and nothing that is still being written, is linked to, or is not its own', async () => {
  const storage = storageIn();
  const run = await addRun(storage, 'run', 9, []);
  const [abandoned, fresh] = [join(run.folder, `.${randomUUID()}`), join(run.folder, `.${randomUUID()}`)];
  for (const draft of [abandoned, fresh]) writeFileSync(draft, 'x');
  utimesSync(abandoned, daysAgo(1), daysAgo(1));

  const elsewhere = scratchFolder({ 'downloads/a': 'a' });
  mkdirSync(join(storage.stateDir, 'trees', 'my notes'), { recursive: true });
  symlinkSync(elsewhere, join(storage.stateDir, 'datasets'));
  symlinkSync(elsewhere, join(storage.stateDir, 'trees', treeId('link')));

  await gc(storage);
  expect([abandoned, fresh, join(elsewhere, 'downloads/a')].map(existsSync)).toEqual([false, true, true]);
  expect(treesIn(storage)).toEqual(['my notes']);
});

test("removes the parts of a trace that another machine finished, and keeps an open run's", async () => {
  const storage = storageIn();
  for (const status of ['complete', 'running'] as const) {
    const { folder } = await addRun(storage, status, 1, [], status);
    writeFiles(folder, { 'trace-parts/part': 'x' });
    utimesSync(join(folder, 'trace-parts'), daysAgo(1), daysAgo(1));
  }

  expect((await gc(storage)).freed.map(({ name }) => name)).toEqual(['runs/complete/trace-parts']);
});

test('a gc that was killed long ago holds no command up, though its process id is in use again', async () => {
  const storage = storageIn();
  const file = `in-use/${processNamespace()}.${process.pid}.collects`;
  addTrees(storage, 'tree');
  writeFiles(storage.stateDir, { [file]: '' });
  utimesSync(join(storage.stateDir, file), daysAgo(1), daysAgo(1));

  expect(await findTree(storage, treeId('tree'))).not.toBeNull();
});
