import { applyPatch } from '../../../runtime/sandbox/patch.js';
import type { TaskKey } from '../key.js';
import { isTesting, runnableTests, withFiles } from '../test-files.js';
import { patchOf, type Change } from './changes.js';
import { runCommand, type CheckRun, type CheckContext } from './command.js';
import { inFreshSandbox } from './workspace.js';

export function testsIn(changes: readonly Change[]): string[] {
  return runnableTests(changes.filter(({ kind }) => kind !== 'deleted').map(({ path }) => path));
}

function runWith(changes: Change[], command: string, trial: CheckContext): Promise<CheckRun> {
  return inFreshSandbox(trial.workspace, async (sandbox) => {
    await applyPatch(sandbox, patchOf(changes));
    return runCommand(sandbox, command, trial);
  });
}

/** Whether the changes add a test that fails without the rest of them and passes with it. */
export async function runTestFirst(
  { command }: NonNullable<TaskKey['testFirst']>,
  changes: Change[],
  trial: CheckContext,
): Promise<CheckRun> {
  const tests = testsIn(changes);
  if (tests.length === 0) return { ending: 'failed', summary: 'the patch adds no test', output: '' };
  if (command === null) {
    return { ending: 'passed', summary: 'the patch adds a test, which was not run', output: '' };
  }

  const running = withFiles(command, tests);
  const after = await runWith(changes, running, trial);
  if (after.ending !== 'passed') return { ...after, summary: `the patch's own tests ${after.summary}` };

  // Configuration goes into both runs, so that it cannot be what turns the tests from red to green.
  const testing = changes.filter(({ path }) => isTesting(path));
  const before = await runWith(testing, running, trial);
  if (before.ending === 'passed') {
    return { ...before, ending: 'failed', summary: "the patch's own tests pass without its other changes" };
  }
  return { ...after, summary: "the patch's own tests fail before it and pass after it" };
}
