import type { Sandbox } from '../../../domain/sandbox.js';
import type { Check } from '../key.js';
import type { Change } from './changes.js';
import { runCommand, type CheckRun, type CheckContext } from './command.js';
import { applyWork } from './protection.js';
import { missingTests, type NameShape } from './test-names.js';
import { readTestReport, type TestReport } from './test-report.js';
import { undisturbed } from './undisturbed.js';
import { clearPath, inFreshSandbox, copyIntoWorkspace, readWorkspaceFile } from './workspace.js';

export interface CheckResult extends CheckRun {
  report: TestReport;
  /** It exited with 0, and failed only because its report lacks expected tests. */
  lacksTests?: boolean;
  setAside: string[];
}

/** A check, with what a run of its solution has shown about test names that change from run to run. */
export type MatchedCheck = Check & { shapes?: NameShape[] };

const NO_TESTS: TestReport = { passed: [], unpassed: [] };

async function reportedTests(sandbox: Sandbox, report: string): Promise<TestReport> {
  const text = (await readWorkspaceFile(sandbox, report)) ?? '';
  // Some runners name a test by its file, and a copy of the workspace has a new path each time.
  return readTestReport(text.replaceAll(`${sandbox.inside.workspace}/`, ''));
}

function failIfTestsMissing(ran: CheckRun, { tests: expected, shapes }: MatchedCheck, report: TestReport) {
  const missing = missingTests(expected, report, shapes);
  if (missing.length === 0 || (ran.ending !== 'passed' && ran.ending !== 'failed')) return ran;

  const lack = `${missing.length} of ${expected.length} tests did not pass, such as "${missing[0] ?? ''}"`;
  const summary = ran.ending === 'passed' ? `exited with 0, but ${lack}` : `failed: ${lack}`;
  return { ...ran, ending: 'failed' as const, summary, lacksTests: ran.ending === 'passed' };
}

function runOnce(check: MatchedCheck, changes: Change[], trial: CheckContext): Promise<CheckResult> {
  return inFreshSandbox(trial.workspace, async (sandbox) => {
    const { setAside, applies } = await applyWork(sandbox, changes, check);
    if (!applies) {
      const summary = 'failed: the patch puts something else where the tests are';
      return { ending: 'failed', summary, output: '', report: NO_TESTS, setAside };
    }

    if (check.tree) await copyIntoWorkspace(sandbox, await trial.workspace.tree(check.tree), check.at);
    if (check.report) await clearPath(sandbox, check.report);

    const ran = await runCommand(sandbox, check.command, trial);
    const report = check.report ? await reportedTests(sandbox, check.report) : NO_TESTS;
    return { ...failIfTestsMissing(ran, check, report), report, setAside };
  });
}

/** Runs a check on some changes to the task's files, in a sandbox of its own. */
export function runCheck(check: MatchedCheck, changes: Change[], trial: CheckContext): Promise<CheckResult> {
  return undisturbed(trial, () => runOnce(check, changes, trial));
}
