import { beforeAll, expect, it } from '@jest/globals';
import type { Progress } from '../../lib/domain/matrix.js';
import { until, type Cli } from '../support/cli.js';
import { testProject, testProvider } from '../support/project.js';
import type { Script, ScriptedProvider } from '../support/provider.js';
import {
  BARE,
  callingAgent,
  PRICE,
  sampleFiles,
  scriptedModel,
  shellAgent,
  widgetOf,
} from '../support/samples.js';
import { latch, RIGHT } from '../support/scripted-run.js';

const FIRST = { SCRIPTED_KEY: 'sk-first-0123456789abcdef' };
const SECOND = { SCRIPTED_KEY: 'sk-second-0123456789abcdef' };
const NO_CREDIT = {
  error: { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
};

let cli: Cli;
let provider: ScriptedProvider;
let script: Script;

beforeAll(async () => {
  provider = await testProvider((request) => script(request), { price: PRICE });
  cli = testProject(
    sampleFiles(4, {
      defaults: { agents: ['caller'], models: ['scripted'], reps: 1, concurrency: 1 },
      arms: { grep: {} },
      agents: { caller: callingAgent(), keyless: shellAgent('echo src/answer.txt') },
      ...scriptedModel(provider),
    }),
  );
});

function use(next: Script): void {
  provider.requests.length = 0;
  script = next;
}

/** Holds the first call until it is let go. */
function holdFirstCall() {
  const held = latch();
  use(({ index }) => (index === 0 ? held.opened.then(() => RIGHT) : RIGHT));
  return held;
}

const run = (id: string, only: string, ...flags: string[]) => [
  'run',
  '--run-id',
  id,
  '--only',
  only,
  '--yes',
  ...BARE,
  ...flags,
];
const keysFor = (...widgets: number[]) =>
  provider.requests
    .filter((request) => widgets.includes(widgetOf(request)))
    .map(({ headers }) => headers['x-api-key']);
const thrice = (key: string) => [key, key, key];

async function killWorkerOf(id: string): Promise<void> {
  const { queue } = await cli.json<{ queue: string }>('status', id);
  const worker = cli.service().workers.find((each) => each.queue === queue);
  process.kill(Number(worker?.pid), 'SIGKILL');
}

it('keeps a run on its own key while other terminals start runs and resume it, with another key or none', async () => {
  const held = holdFirstCall();
  const first = cli.spawn(run('first', 'Q1,Q2,Q3'), FIRST);
  await until(() => provider.requests.length === 1);

  expect((await cli.spawn(run('second', 'Q4'), SECOND)).exitCode).toBe(0);
  await cli.ok(...run('keyless', 'Q4', '--agents', 'keyless', '--models', 'offline'));
  const resumed = await cli.spawn(['resume', 'first', '--detach'], SECOND);
  held.open();

  expect((await first).exitCode).toBe(0);
  expect(resumed.stderr).toContain('It keeps the keys and variables that it started with.');
  expect([keysFor(1, 2, 3), keysFor(4)]).toEqual([thrice(FIRST.SCRIPTED_KEY), [SECOND.SCRIPTED_KEY]]);
});

it('keeps a run that the Temporal CLI started on the key of "assay up", after another "assay up"', async () => {
  const held = holdFirstCall();
  const input = JSON.stringify({ only: ['Q1', 'Q2', 'Q3'], judge: false, baseline: false });
  const workflow = ['--workflow-id', 'stock', '--task-queue', 'assay', '--type', 'matrix', '--input', input];

  await cli.spawn(['up'], FIRST);
  await cli.ok('temporal', 'workflow', 'start', ...workflow);
  await until(() => provider.requests.length === 1);
  await cli.spawn(['up'], SECOND);
  held.open();

  await cli.ok('temporal', 'workflow', 'result', '--workflow-id', 'stock');
  expect(keysFor(1, 2, 3)).toEqual(thrice(FIRST.SCRIPTED_KEY));
});

it("leaves an interrupted run alone when another key's run starts, and moves it only on a resume, saying so", async () => {
  holdFirstCall();
  await cli.spawn(run('orphan', 'Q1,Q2', '--detach'), FIRST);
  await until(() => provider.requests.length === 1);
  await killWorkerOf('orphan');

  await cli.spawn(run('bystander', 'Q4'), SECOND);
  expect(await cli.json('status', 'orphan')).toMatchObject({ status: 'interrupted', workerPolling: false });
  expect(keysFor(1, 2)).toEqual([FIRST.SCRIPTED_KEY]);

  const { exitCode, stderr } = await cli.spawn(['resume', 'orphan'], SECOND);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("goes on with this terminal's keys")]);
  expect(keysFor(1, 2)).toEqual([FIRST.SCRIPTED_KEY, SECOND.SCRIPTED_KEY, SECOND.SCRIPTED_KEY]);
});

it('cancels an interrupted run from a terminal that does not have its key', async () => {
  holdFirstCall();
  await cli.spawn(run('unwanted', 'Q1,Q2', '--detach'), FIRST);
  await until(() => provider.requests.length === 1);
  await killWorkerOf('unwanted');

  expect(await cli.json('cancel', 'unwanted')).toMatchObject({ status: 'cancelled' });
  expect(provider.requests).toHaveLength(1);
});

it('resumes a run that is out of credit on a new key, but not on none', async () => {
  use(({ headers }) => (headers['x-api-key'] === FIRST.SCRIPTED_KEY ? NO_CREDIT : RIGHT));
  await cli.spawn(run('broke', 'Q1'), FIRST);

  await cli.assay('resume', 'broke');
  expect(await cli.json<Progress>('status', 'broke')).toMatchObject({ pausedBy: 'quota' });

  expect((await cli.spawn(['resume', 'broke'], SECOND)).exitCode).toBe(0);
  expect(keysFor(1)).toEqual([FIRST.SCRIPTED_KEY, FIRST.SCRIPTED_KEY, SECOND.SCRIPTED_KEY]);
});
