import type { Sandbox } from '../../../domain/sandbox.js';
import type { Check } from '../key.js';
import type { Change } from './changes.js';
import { runCommand, type CheckRun, type CheckContext } from './command.js';
import { applyWork } from './protection.js';
import { missingTests, passedTests } from './test-report.js';
import { undisturbed } from './undisturbed.js';
import { clearPath, inFreshSandbox, copyIntoWorkspace, readWorkspaceFile } from './workspace.js';

export interface CheckResult extends CheckRun {
  /** The tests that its report shows as passed. */
  tests: string[];
  setAside: string[];
}

async function reportedTests(sandbox: Sandbox, report: string): Promise<string[]> {
  const text = (await readWorkspaceFile(sandbox, report)) ?? '';
  // Some runners name a test by its file, and a copy of the workspace has a new path each time.
  return passedTests(text.replaceAll(`${sandbox.inside.workspace}/`, ''));
}

function failIfTestsMissing(ran: CheckRun, expected: string[], tests: string[]): CheckRun {
  const missing = missingTests(expected, tests);
  if (missing.length === 0 || (ran.ending !== 'passed' && ran.ending !== 'failed')) return ran;

  const lack = `${missing.length} of ${expected.length} tests did not pass, such as "${missing[0] ?? ''}"`;
  const summary = ran.ending === 'passed' ? `exited with 0, but ${lack}` : `failed: ${lack}`;
  return { ...ran, ending: 'failed', summary };
}

function runOnce(check: Check, changes: Change[], trial: CheckContext): Promise<CheckResult> {
  return inFreshSandbox(trial.workspace, async (sandbox) => {
    const { setAside, applies } = await applyWork(sandbox, changes, check);
    if (!applies) {
      const summary = 'failed: the patch puts something else where the tests are';
      return { ending: 'failed', summary, output: '', tests: [], setAside };
    }

    if (check.tree) await copyIntoWorkspace(sandbox, await trial.workspace.tree(check.tree), check.at);
    if (check.report) await clearPath(sandbox, check.report);

    const ran = await runCommand(sandbox, check.command, trial);
    const tests = check.report ? await reportedTests(sandbox, check.report) : [];
    return { ...failIfTestsMissing(ran, check.tests, tests), tests, setAside };
  });
}

/** Runs a check on some changes to the task's files, in a sandbox of its own. */
export function runCheck(check: Check, changes: Change[], trial: CheckContext): Promise<CheckResult> {
  return undisturbed(trial, () => runOnce(check, changes, trial));
}
