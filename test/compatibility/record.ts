/** Stores small runs, a set of tasks and workflow histories under `test/fixtures/releases/<version>`, for later releases to open. */
import { existsSync } from 'node:fs';
import { withProject } from '../../bench/project.js';
import { until, type Cli } from '../support/cli.js';
import { startProvider, type Turn } from '../support/provider.js';
import { callingAgent, KEY_ENV, PRICE, sampleFiles, scriptedModel, widgetOf } from '../support/samples.js';
import { recordTasks } from './record-tasks.js';
import { keepHistory, keepRun, RELEASE_FOLDER } from './recording.js';

if (existsSync(RELEASE_FOLDER))
  throw new Error(`${RELEASE_FOLDER} exists. What a release stored is never recorded again.`);

let turn = (item: number): Turn => ({ text: item === 2 ? ' ' : 'src/answer.txt' });
const provider = await startProvider(
  (request) => ({ usage: { input: 1000, output: 100 }, ...turn(widgetOf(request)) }),
  { price: PRICE },
);

async function record(cli: Cli): Promise<void> {
  const temporal = (...args: string[]) => cli.ok('temporal', 'workflow', ...args);
  const keep = (name: string, id: string) => keepHistory(cli, name, id);

  const input = JSON.stringify({ judge: false, baselineReps: 1, budget: 1 });
  await temporal(
    'execute',
    '--task-queue',
    'assay',
    '--type',
    'matrix',
    '--workflow-id',
    'sample',
    '--input',
    input,
  );
  await keep('matrix-complete', 'sample');
  await keep('cell-answered', 'sample/Q1~grep~caller~scripted~1');
  await keep('cell-failed', 'sample/Q2~grep~caller~scripted~1');

  await cli.assay(
    'run',
    '--run-id',
    'halted',
    '--no-judge',
    '--no-baseline',
    '--budget',
    '0.007',
    '--allow-partial',
  );
  await keep('matrix-halted', 'halted');

  turn = () => ({ text: 'src/answer.txt', delayMs: 60_000 });
  const asked = provider.requests.length;
  await cli.ok(
    'run',
    '--run-id',
    'controlled',
    '--no-judge',
    '--no-baseline',
    '--only',
    'Q1,Q2',
    '--concurrency',
    '1',
    '--yes',
    '--detach',
  );
  const first = widgetOf(await until(() => provider.requests[asked]));

  turn = () => ({ text: 'src/answer.txt' });
  await cli.ok('pause', 'controlled');
  await temporal(
    'update',
    'execute',
    '--workflow-id',
    'controlled',
    '--name',
    'retryCell',
    '--input',
    `"Q${3 - first}"`,
  );
  await cli.ok('resume', 'controlled', '--budget', '2', '--detach');
  await cli.ok('cancel', 'controlled');
  await keep('matrix-controlled', 'controlled');
  await keep('cell-cancelled', `controlled/Q${first}~grep~caller~scripted~1`);

  await cli.ok('run', '--run-id', 'large', '--no-judge', '--no-baseline', '--reps', '17', '--yes');
  await keep('cell-large', 'large/Q1~grep~caller~scripted~1');

  keepRun(cli, 'run');
}

const config = {
  defaults: { agents: ['caller'], models: ['scripted'], reps: 1 },
  arms: { grep: {} },
  agents: { caller: callingAgent() },
  ...scriptedModel(provider),
};
await withProject(sampleFiles(3, config), record, KEY_ENV);
await provider.close();
await recordTasks();
