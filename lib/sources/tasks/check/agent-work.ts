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

/**
 * Runs a task's check and its test-first rule. Returns null when the task has neither.
 * A command that hangs or cannot start may be the fault of the agent or of this host. To tell which, the check is run
 * on the task's solution: if it does not pass there either, this throws and the agent is not blamed.
 */
export async function checkAgentWork(
  key: TaskKey,
  changes: Change[],
  trial: CheckContext,
): Promise<WorkCheck | null> {
  const found = await runAll(key, changes, trial);
  if (found?.ending !== 'hung' && found?.ending !== 'unrunnable') return found;

  if (!key.check) {
    if (found.ending === 'hung') return found;
    throw new Error(`The task cannot be graded here: ${found.summary}.\n${found.output}`);
  }

  const control = await runCheck(key.check, await solutionChanges(key.check, trial.workspace), trial);
  if (control.ending === 'passed') return found;
  throw new Error(
    `The task cannot be graded here: on its own solution the check ${control.summary}.\n${control.output}`,
  );
}
