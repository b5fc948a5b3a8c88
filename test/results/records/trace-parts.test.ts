import { cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../../lib/base/package-paths.js';
import { writeOutputs } from '../../../lib/engine/cell/finish.js';
import { TRACE_FILE } from '../../../lib/results/records/trace/file.js';
import { prepareTrace, TracePreparer } from '../../../lib/results/records/trace/prepare.js';
import { writeRecord } from '../../../lib/results/records/write.js';
import { until } from '../../support/cli.js';
import { fingerprintsUnder } from '../../support/long-conversations.js';
import { spansIn, storedDatasetRun } from '../../support/recorded-run.js';
import { scratchFolder } from '../../support/scratch.js';
import { runIn } from '../../support/stored-run.js';

const asking = (content: string) => ({
  request: JSON.stringify({ messages: [{ role: 'user', content }] }),
  response: '{}',
});

/** A run with two calls, that tells which stored calls have been read since it was last asked. */
async function watchedRun() {
  const stored = await storedDatasetRun();
  for (const prompt of ['First', 'Second']) await stored.addCall(asking(prompt));
  const [row] = await stored.run.rows.all();
  if (!row) throw new Error('The run has no row.');

  const get = jest.spyOn(stored.run.store, 'get');
  function callsRead(): number[] {
    const keys = get.mock.calls.splice(0).map(([key]) => key);
    return keys.flatMap((key) => /calls\/(\d+)/.exec(key)?.slice(1).map(Number) ?? []);
  }
  return { ...stored, row, callsRead };
}

test("a cell's calls are read once, as it ends, and a retry or a regrade reads only its own", async () => {
  const { run, row, addCall, write, callsRead } = await watchedRun();

  await prepareTrace(run, row.cell);
  await prepareTrace(run, row.cell);
  expect(callsRead()).toEqual([2, 4]);
  await write();
  expect(callsRead()).toEqual([]);
  expect(existsSync(join(run.folder, 'trace-parts'))).toBe(false);

  const claim = { cell: row.cell, attempt: 2, purpose: 'agent' as const, model: 'small', holder: 'test' };
  await run.ledger.settle((await run.ledger.reserve(9, claim)) ?? 0, 7, null);
  await addCall(asking('Judge this'), {}, 'judge');
  await run.rows.add({ ...row, answer: 'Another answer', score: 0.5 });
  await prepareTrace(run, row.cell);
  const { trace } = await write();
  // Call 6 was lost, so it is looked for again.
  expect(callsRead()).toEqual([6, 8, 6]);

  expect((await spansIn(run.folder)).filter((span) => span['assay.cell'] === row.cell)).toMatchObject([
    { 'gen_ai.input.messages': expect.stringContaining('First') },
    { 'gen_ai.input.messages': expect.stringContaining('Second') },
    { 'assay.attempt': 2, 'error.type': 'lost' },
    { 'assay.purpose': 'judge' },
    { 'assay.score': 0.5, 'gen_ai.output.messages': expect.stringContaining('Another answer') },
  ]);

  rmSync(join(run.folder, TRACE_FILE));
  expect((await write()).trace.sha256).toBe(trace.sha256);
});

test('a command that follows workers on other machines writes the parts as the rows come in', async () => {
  const { run, write, callsRead } = await watchedRun();
  const preparer = new TracePreparer(run);

  preparer.touch();
  await until(() => existsSync(join(run.folder, 'trace-parts')));
  await preparer.settle();
  expect(callsRead()).toEqual([2, 4]);
  await write();
  expect(callsRead()).toEqual([]);
});

test('the bodies of a call that arrive after its part was written are in the next trace', async () => {
  const { run, addCall, write } = await storedDatasetRun();
  await addCall(asking('Late'));
  const file = join(run.folder, 'calls', '2.json.gz');
  const bytes = readFileSync(file);

  rmSync(file);
  await write();
  expect((await spansIn(run.folder))[0]).toMatchObject({ 'error.type': 'lost' });

  writeFileSync(file, bytes);
  await write();
  expect((await spansIn(run.folder))[0]?.['gen_ai.input.messages']).toContain('Late');
});

test('a damaged part, trace or index is made again from the store', async () => {
  const { run, row, write } = await watchedRun();
  const flipByte = (file: string) =>
    writeFileSync(
      file,
      readFileSync(file).map((byte, at) => (at === 200 ? ~byte : byte)),
    );
  await prepareTrace(run, row.cell);
  flipByte(join(run.folder, 'trace-parts', readdirSync(join(run.folder, 'trace-parts'))[0] ?? ''));

  await write();
  expect((await spansIn(run.folder))[1]?.['gen_ai.input.messages']).toContain('Second');
  const whole = readFileSync(join(run.folder, TRACE_FILE));

  for (const damage of [
    () => flipByte(join(run.folder, TRACE_FILE)),
    () => truncateSync(join(run.folder, 'trace-index.json'), 9),
  ]) {
    damage();
    await write();
    expect(readFileSync(join(run.folder, TRACE_FILE)).equals(whole)).toBe(true);
  }
});

test('gzip reads the joined parts as lines of JSON, each of a bounded size', async () => {
  const { run, addCall, write } = await storedDatasetRun();
  const sizes = [400, 400, 400, 1, 700, 1100, 1, 1];
  for (const [index, thousands] of sizes.entries())
    await addCall(asking('x'.repeat(1000 * thousands)), {}, [3, 4].includes(index) ? 'judge' : 'agent');
  await write();

  const { stdout } = await execa('gzip', ['-dc', join(run.folder, TRACE_FILE)], { lines: true });
  const callsOn = (line: string) => JSON.stringify(JSON.parse(line)).split('"assay.call"').length - 1;
  expect(stdout.map(callsOn)).toEqual([2, 1, 2, 1, 2]);
});

test('finishing again changes no file, in the run or among the filed records', async () => {
  const { project, run } = await watchedRun();
  const files = () => [run.folder, join(project.root, 'assay', 'results')].flatMap(fingerprintsUnder);
  await writeOutputs(run, project.root);
  const before = files();

  await writeOutputs(run, project.root);
  expect(before.filter((line) => line.includes(TRACE_FILE))).toHaveLength(2);
  expect(files()).toEqual(before);
});

test('the trace of a run of release 0.1.0 keeps its hash until the run changes', async () => {
  const run = runIn(scratchFolder());
  cpSync(packagePath('test', 'fixtures', 'releases', '0.1.0', 'run'), run.folder, { recursive: true });
  const write = async () => writeRecord(run, await run.read(), scratchFolder(), {});
  const ordered = async () => (await spansIn(run.folder)).map((span) => JSON.stringify(span)).sort();
  const [bytes, spans] = [readFileSync(join(run.folder, TRACE_FILE)), await ordered()];

  await write();
  expect(readFileSync(join(run.folder, TRACE_FILE)).equals(bytes)).toBe(true);

  rmSync(join(run.folder, TRACE_FILE));
  await write();
  expect(await ordered()).toEqual(spans);

  const row = (await run.rows.all()).find(({ score }) => score === 1);
  if (row) await run.rows.add({ ...row, score: 0.25 });
  await write();
  expect(await spansIn(run.folder)).toContainEqual(expect.objectContaining({ 'assay.score': 0.25 }));
});
