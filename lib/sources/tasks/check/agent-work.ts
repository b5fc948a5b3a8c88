import type { Change } from '../../../runtime/sandbox/patch-changes.js';
import type { Check, TaskKey } from '../key.js';
import type { CheckRun, CheckContext } from './command.js';
import { runCheck } from './run-check.js';
import { solutionChanges } from './solution.js';
import { runTestFirst } from './test-first.js';
import { missingTests, shapesOf, type NameShape } from './test-names.js';

/** The combined result of running the check and the test-first rule on the agent's changes. */
export interface WorkCheck extends CheckRun {
  lacksTests?: boolean;
  setAside: string[];
  /** The same work both passed and failed. */
  isUnsteady?: boolean;
}

async function runAll(key: TaskKey, changes: Change[], trial: CheckContext): Promise<WorkCheck | null> {
  const result = key.check && (await runCheck(key.check, changes, trial));
  const checked = result && { ...result, summary: `the check ${result.summary}` };
  if (!key.testFirst || (checked && checked.ending !== 'passed')) return checked;

  const own = await runTestFirst(key.testFirst, changes, trial);
  return {
    ending: own.ending,
    summary: checked ? `${checked.summary}; ${own.summary}` : own.summary,
    output: [checked?.output, own.output].filter(Boolean).join('\n\n'),
    tests: checked?.tests,
    setAside: checked?.setAside ?? [],
  };
}

/**
 * Throws unless the check still passes on the task's solution, since it could then fail whatever the agent did. Gives
 * the shapes of the test names that have changed since the proof.
 */
async function checkSolution(check: Check, trial: CheckContext, isSecond = false): Promise<NameShape[]> {
  const control = await runCheck(check, await solutionChanges(check, trial.workspace), trial);
  const shapes = shapesOf(check.tests, control.report);
  if (control.ending === 'passed') return shapes;
  if (control.lacksTests && missingTests(check.tests, control.report, shapes).length === 0) return shapes;

  // A test that rarely fails can have passed every run of the proof.
  if (!isSecond && control.ending !== 'hung') return checkSolution(check, trial, true);

  throw new Error(
    `The task cannot be graded here: on its own solution the check ${control.summary}.\n${control.output}`,
  );
}

/**
 * Runs a task's check and its test-first rule. Returns null when the task has neither.
 * A fault of the host can leave no trace, as when a test's process is killed in silence. So work fails only if it fails
 * twice, and the task's solution passes in between. When the two runs differ, a third decides.
 */
export async function checkAgentWork(
  key: TaskKey,
  changes: Change[],
  trial: CheckContext,
): Promise<WorkCheck | null> {
  const first = await runAll(key, changes, trial);
  if (!first || first.ending === 'passed') return first;

  if (!key.check && first.ending === 'unrunnable') {
    throw new Error(`The task cannot be graded here: ${first.summary}.\n${first.output}`);
  }

  const check = key.check && { ...key.check, shapes: await checkSolution(key.check, trial) };
  const second = await runAll({ ...key, check }, changes, trial);
  if (second?.ending !== 'passed') return second;

  // If only renamed tests failed the first run, the two do not differ.
  if (first.lacksTests && check?.shapes.length) return second;
  const third = await runAll({ ...key, check }, changes, trial);
  return third && { ...third, isUnsteady: true };
}
