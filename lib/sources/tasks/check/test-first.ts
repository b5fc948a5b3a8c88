import { patchOf, type Change } from '../../../runtime/sandbox/patch-changes.js';
import { applyPatch } from '../../../runtime/sandbox/work/apply-patch.js';
import type { TaskKey } from '../key.js';
import { isTestOrTestSetting, runnableTests, withFiles } from '../test-files.js';
import { runCommand, type CheckRun, type CheckContext } from './command.js';
import { undisturbed } from './undisturbed.js';
import { inFreshSandbox } from './workspace.js';

export function testsIn(changes: readonly Change[]): string[] {
  return runnableTests(changes.filter(({ kind }) => kind !== 'deleted').map(({ path }) => path));
}

function runWith(changes: Change[], command: string, trial: CheckContext): Promise<CheckRun> {
  return undisturbed(trial, () =>
    inFreshSandbox(trial.workspace, async (sandbox) => {
      await applyPatch(sandbox, patchOf(changes));
      return runCommand(sandbox, command, trial);
    }),
  );
}

/** Checks that the patch adds a test that fails without the patch's other changes and passes with them. */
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

  // Changes to test configuration are applied in both runs, so that they cannot be what makes the tests pass.
  const testing = changes.filter(({ path }) => isTestOrTestSetting(path));
  const before = await runWith(testing, running, trial);
  if (before.ending === 'passed') {
    return { ...before, ending: 'failed', summary: "the patch's own tests pass without its other changes" };
  }
  return { ...after, summary: "the patch's own tests fail before it and pass after it" };
}
