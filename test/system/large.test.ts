import { beforeAll, expect, it } from '@jest/globals';
import { LARGE_RUN_CELLS } from '../../lib/domain/matrix.js';
import type { Row } from '../../lib/domain/row.js';
import { until } from '../support/cli.js';
import { SIX_STEPS, stepsIn } from '../support/history.js';
import type { Script } from '../support/provider.js';
import { widgetOf } from '../support/samples.js';
import { RIGHT, ScriptedRun } from '../support/scripted-run.js';

const CELLS = LARGE_RUN_CELLS + 1;
const AT_A_TIME = 4;
const ANSWERED_FIRST = 20;

let run: ScriptedRun;
/** The items that had ended when the run was cancelled, and what its resume asked and left. */
let resumed: { finished: number[]; asked: number[]; rows: Row[] };

const cellOf = (item: number | undefined) => [
  '--workflow-id',
  `large/Q${String(item)}~grep~caller~scripted~1`,
];
const temporal = async (...args: string[]) => (await run.cli.ok('temporal', 'workflow', ...args)).stdout;

beforeAll(async () => {
  run = await ScriptedRun.create(CELLS, { concurrency: AT_A_TIME });
  const answer: Script = (request) => (widgetOf(request) === 1 ? { ...RIGHT, text: ' ' } : RIGHT);
  run.use((request) => (request.index < ANSWERED_FIRST ? answer(request) : { ...RIGHT, delayMs: 60_000 }));
  await run.cli.ok('run', '--run-id', 'large', '--yes', '--no-judge', '--baseline-reps', '1', '--detach');
  await until(() => run.asked.length === ANSWERED_FIRST + AT_A_TIME);
  await run.cli.ok('cancel', 'large');

  const finished = run.cli.rows('large').map(({ id }) => Number(id.slice(1)));
  run.use(answer);
  await run.cli.ok('resume', 'large');

  resumed = { finished, asked: run.asked, rows: run.cli.rows('large') };
});

it('stops a large run on request, and on resume asks only what is unanswered', () => {
  const { finished, asked, rows } = resumed;

  // One of the first requests was the baseline's.
  expect(finished).toHaveLength(ANSWERED_FIRST - 1);
  expect(asked.filter((item) => finished.includes(item))).toEqual([]);
  expect(rows.filter(({ score }) => score === 1)).toHaveLength(CELLS - 1);
  expect(run.ledgerUsd('large')).toBeGreaterThanOrEqual(run.provider.bill.usd);
});

it("keeps all six steps in a cell's history, and runs only the quick ones as local activities", async () => {
  const stepsOf = async (item?: number) =>
    stepsIn(await temporal('show', ...cellOf(item), '--output', 'json'));
  const withLocal = (...scheduled: string[]) =>
    SIX_STEPS.map((name) => ({ name, isLocal: !scheduled.includes(name) }));
  const first = Number(run.cli.spend('large')[0]?.cell.match(/\d+/)?.[0]);

  expect(await stepsOf(first)).toEqual(withLocal('baseline', 'invokeAgent'));
  expect(await stepsOf(resumed.asked.findLast((item) => item !== 1))).toEqual(withLocal('invokeAgent'));
});

it('runs a failed cell of a large run again when it is reset', async () => {
  expect(run.outcomes('large').Q1).toBe('no_result');

  run.use(() => RIGHT);
  await temporal('reset', ...cellOf(1), '--type', 'FirstWorkflowTask', '--reason', 'retry');
  await temporal('result', ...cellOf(1));

  expect([run.asked, run.outcomes('large').Q1]).toEqual([[1], 'ok']);
});
