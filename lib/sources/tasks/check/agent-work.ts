import type { TaskKey } from '../key.js';
import type { Change } from './changes.js';
import type { CheckRun, CheckContext } from './command.js';
import { runCheck } from './run-check.js';
import { solutionChanges } from './solution.js';
import { runTestFirst } from './test-first.js';

/** The combined result of running the check and the test-first rule on the agent's changes. */
export interface WorkCheck extends CheckRun {
  tests: string[];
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
    tests: checked?.tests ?? [],
    setAside: checked?.setAside ?? [],
  };
}

/** Throws unless the check still passes on the task's solution, since it could then fail whatever the agent did. */
async function requireSoundCheck(key: TaskKey, found: WorkCheck, trial: CheckContext): Promise<void> {
  if (!key.check) {
    if (found.ending !== 'unrunnable') return;
    throw new Error(`The task cannot be graded here: ${found.summary}.\n${found.output}`);
  }

  const control = await runCheck(key.check, await solutionChanges(key.check, trial.workspace), trial);
  if (control.ending === 'passed') return;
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

  await requireSoundCheck(key, first, trial);
  const second = await runAll(key, changes, trial);
  if (second?.ending !== 'passed') return second;

  const third = await runAll(key, changes, trial);
  return third && { ...third, isUnsteady: true };
}
