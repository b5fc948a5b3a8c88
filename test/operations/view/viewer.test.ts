import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { request } from 'undici';
import { madeUpRun, storeRun } from '../../../bench/made-up-run.js';
import { buildReport } from '../../../lib/results/analysis/report.js';
import type { CellPage, ResultsPage, RunsPage, RunUpdate } from '../../../lib/results/report/page/data.js';
import { runPage } from '../../../lib/results/report/page/results-page.js';
import { savePage } from '../../../lib/results/report/page/saved-page.js';
import { Leases } from '../../../lib/storage/runs/leases.js';
import { Cli, until } from '../../support/cli.js';
import { sampleRun } from '../../support/sample-run.js';
import { scratchFolder, writeFiles } from '../../support/scratch.js';
import { testViewer } from '../../support/viewer.js';

const { repo, run } = await sampleRun();
const stateDir = join(repo, '.assay');
const cli = new Cli(repo, scratchFolder());
const address = await testViewer(cli);

const ask = async (path: string, options: Parameters<typeof request>[1] = {}) => {
  const { statusCode, body } = await request(address + path, options);
  return { status: statusCode, text: await body.text() };
};
const read = async <Data>(path: string) => JSON.parse((await ask(`api/${path}`)).text) as Data;
const storeOther = (id: string, ...attempt: [] | [() => object]) =>
  storeRun(stateDir, madeUpRun({ items: 1, arms: { a: () => 1 }, plan: { id } }), ...attempt);

test('lists each run with its decision, on loopback, and starts no Temporal', async () => {
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  expect((await read<RunsPage>('runs')).runs).toContainEqual(
    expect.objectContaining({ id: 'trial', decisions: [expect.objectContaining({ advice: 'adopt' })] }),
  );
  expect(readdirSync(stateDir)).not.toContain('service.json');
});

test.each([
  ['another host', { headers: { host: 'site.test' } }, 403],
  ['another site', { headers: { origin: 'http://site.test' } }, 403],
  ['another port of this machine', { headers: { 'sec-fetch-site': 'same-site' } }, 403],
  ['a change', { method: 'DELETE' as const }, 405],
])('refuses %s', async (_, options, status) => {
  expect(await ask('api/runs/trial', options)).toEqual({ status, text: expect.not.stringContaining('Q0') });
});

test('serves nothing from outside the store', async () => {
  await storeRun(
    join(repo, 'outside'),
    madeUpRun({ items: 1, arms: { a: () => 1 }, item: () => ({ prompt: 'PRIVATE' }) }),
  );
  writeFiles(repo, { 'private.json': '"PRIVATE"' });
  const outside = [
    '../../outside/runs/trial',
    join(repo, 'outside/runs/trial'),
    '../../../../private.json',
  ].map(encodeURIComponent);
  const paths = outside.flatMap((path) => [
    `runs/${path}`,
    `runs/trial/cells/${path}`,
    `runs/trial/items/${path}`,
    `compare/trial/${path}`,
  ]);

  for (const path of [
    ...paths.map((each) => `api/${each}`),
    'private.json',
    'api/runs/%E0',
    'api/runs/%00',
  ]) {
    const { status, text } = await ask(path);
    expect(`${path}: ${status} ${text}`).toMatch(/^\S+: (404|422) (?!.*PRIVATE)/s);
  }
});

test('shows a damaged run as damaged, and still opens the others', async () => {
  const [plan, rows] = [await storeOther('bad-plan'), await storeOther('bad-rows')];
  writeFileSync(join(plan.folder, 'run.json'), '{"schema_version":');
  for (const name of readdirSync(join(rows.folder, 'rows')))
    writeFileSync(join(rows.folder, 'rows', name), 'x');

  expect((await read<RunsPage>('runs')).damaged).toEqual(
    ['bad-plan', 'bad-rows'].map((id) => ({ id, error: expect.stringContaining(id) })),
  );
  expect([(await ask('api/runs/bad-plan')).status, (await ask(`api/runs/${run.id}`)).status]).toEqual([
    422, 200,
  ]);
});

test('tells a run that no worker is at work on from one that is running', async () => {
  const left = await storeOther('left');
  const idleness = async () => [
    (await read<RunsPage>('runs')).runs.find(({ id }) => id === 'left')?.isIdle,
    (await read<RunUpdate>('runs/left/update/0')).progress.isIdle,
  ];
  const waitFor = (isIdle: boolean) => until(async () => (await idleness()).every((each) => each === isIdle));

  await left.setState('running');
  await waitFor(false);

  const longAgo = { ...(await left.state()), at: '2020-01-01T00:00:00.000Z' };
  await left.store.put(left.key('state.json'), JSON.stringify(longAgo));
  await left.store.put(left.key('leases/elsewhere.1.abc'), String(Date.parse(longAgo.at)));
  await waitFor(true);

  await new Leases(left).hold(() => waitFor(false));
});

test('gives a long tool result whole', async () => {
  const output = 'A line of a file.\n'.repeat(100_000);
  await storeOther('long', () => ({
    transcript: [{ type: 'tool', tool: 'Read', input: {}, output, status: 'ok' }],
  }));
  expect((await read<CellPage>('runs/long/cells/Q0~a~api~small~1')).steps[0]?.output).toBe(output);
});

test('opens on a run by its prefix, and says what to do about a wrong run or port', async () => {
  const { port } = new URL(address);

  expect(await testViewer(cli, 'tri')).toMatch(/\/#\/runs\/trial$/);
  expect(await cli.assay('view', 'nope', '--no-open')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('assay runs'),
  });
  expect(await cli.assay('view', '--port', port, '--no-open')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`Port ${port} is in use`),
  });
});

test("a large run's saved page is shown while it is true, and replaced once a cell has changed", async () => {
  const large = await storeRun(
    stateDir,
    madeUpRun({ items: 1000, arms: { a: () => 1 }, plan: { id: 'large' } }),
  );
  const data = await large.read();
  await savePage(large, { ...runPage(buildReport(data), data), title: 'saved' }, data);

  const { title, asOf } = await read<ResultsPage>('runs/large');
  const update = () => read<RunUpdate>(`runs/large/update/${asOf?.rows ?? 0}`);
  expect([title, await update()]).toMatchObject(['saved', { stamp: asOf?.stamp, cells: { entries: [] } }]);
  expect((await read<ResultsPage>('runs/large')).title).toBe('saved');

  for (const row of data.rows.slice(0, 1)) await large.rows.add({ ...row, score: 0 });
  expect((await update()).cells.entries).toMatchObject([{ item: 0, score: 0 }]);
  expect((await read<ResultsPage>('runs/large')).title).toBe('core: large');
});
