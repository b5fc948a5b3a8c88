import type { SandboxAccess } from '../../../domain/sandbox.js';
import type { Change } from '../../../runtime/sandbox/patch-changes.js';
import { splitInlineTests } from '../inline-tests.js';
import type { Check } from '../key.js';
import { runCommand, type CheckRun, type CheckSettings } from './command.js';
import { clearPath, copyIntoWorkspace, putFile, readWorkspaceFile } from './files.js';
import { applyWork } from './protection.js';
import type { ReportedTest } from './reports/reported-test.js';
import { describeFailures, describeMissing, tallyOf } from './tally.js';
import { missingTests, type NameShape } from './test-names.js';
import { readTests, reportOf, type TestReport } from './test-report.js';

export interface CheckResult extends CheckRun {
  report: TestReport;
  failures: ReportedTest[];
  slowTests: string[];
  /** How long the command ran. */
  seconds: number;
  /** It exited with 0, and failed only because its report lacks expected tests. */
  lacksTests?: boolean;
  setAside: string[];
}

/** A check, with what a run of its solution has shown about test names that change from run to run. */
export type MatchedCheck = Check & { shapes?: NameShape[] };

const SLOW_SECONDS = 1;

async function reportedTests(sandbox: SandboxAccess, { report, failToPass }: Check): Promise<ReportedTest[]> {
  const text = report && (await readWorkspaceFile(sandbox, report));
  // Some runners name a test by its file, and a copy of the workspace has a new path each time.
  return text ? readTests(text.replaceAll(`${sandbox.inside.workspace}/`, ''), failToPass !== undefined) : [];
}

function failIfTestsMissing(ran: CheckRun, { tests: expected }: MatchedCheck, missing: string[]) {
  if (missing.length === 0 || (ran.ending !== 'passed' && ran.ending !== 'failed')) return ran;

  const lack = describeMissing(expected.length, missing);
  const summary = ran.ending === 'passed' ? `exited with 0, but ${lack}` : `failed: ${lack}`;
  return { ...ran, ending: 'failed' as const, summary, lacksTests: ran.ending === 'passed' };
}

/** The listed tests alone decide, since others beside them may fail whatever the work. */
function byListedTests(
  ran: CheckRun,
  check: MatchedCheck,
  report: TestReport,
  failures: ReportedTest[],
  missing: string[],
): CheckRun {
  if (ran.ending === 'hung' || ran.overLimit) return ran;
  if (missing.length === 0 && report.passed.length > 0)
    return { ...ran, ending: 'passed', summary: 'passed' };

  const summary =
    report.passed.length + failures.length === 0 || missing.length === 0
      ? `reported no passed test${ran.ending === 'passed' ? '' : `, and ${ran.summary}`}`
      : `failed: ${describeMissing(check.tests.length, missing)}`;
  const output = [ran.output, ...describeFailures(failures)].join('\n\n').trim();
  return { ...ran, ending: 'failed', summary, output };
}

async function layTests(sandbox: SandboxAccess, check: Check, { workspace }: CheckSettings): Promise<void> {
  for (const path of check.staleTests ?? []) await clearPath(sandbox, path);
  if (check.tree) await copyIntoWorkspace(sandbox, await workspace.tree(check.tree), check.at);

  for (const [path, tests] of Object.entries(check.inlineTests ?? {})) {
    const text = await readWorkspaceFile(sandbox, path);
    if (text !== null) await putFile(sandbox, path, `${(await splitInlineTests(text)).code}\n${tests}\n`);
  }
}

/** Applies some changes to a sandbox that has the task's files, adds the hidden tests, and runs the check. */
export async function checkIn(
  sandbox: SandboxAccess,
  check: MatchedCheck,
  changes: Change[],
  trial: CheckSettings,
): Promise<CheckResult> {
  const { setAside, applies } = await applyWork(sandbox, changes, check);
  if (!applies) {
    const summary = 'failed: the patch puts something else where the tests are';
    return {
      ending: 'failed',
      summary,
      output: '',
      report: reportOf([]),
      failures: [],
      slowTests: [],
      seconds: 0,
      setAside,
    };
  }

  await layTests(sandbox, check, trial);
  if (check.report) await clearPath(sandbox, check.report);

  const started = performance.now();
  const ran = await runCommand(sandbox, check.command, trial);
  const seconds = (performance.now() - started) / 1000;

  const tests = await reportedTests(sandbox, check);
  const report = reportOf(tests);
  const failures = tests.filter(({ status }) => status === 'failed');
  // Of several listed tests with one name, all must pass.
  const failed = new Set(check.failToPass ? failures.map(({ name }) => name) : []);
  const passed = report.passed.filter((name) => !failed.has(name));
  const missing = missingTests(check.tests, { ...report, passed }, check.shapes);

  const judged = check.failToPass
    ? byListedTests(ran, check, report, failures, missing)
    : failIfTestsMissing(ran, check, missing);
  const slowTests = tests.filter((test) => (test.seconds ?? 0) >= SLOW_SECONDS).map(({ name }) => name);
  return {
    ...judged,
    ...(check.tests.length > 0 && { tests: tallyOf(check.tests.length, missing, failures) }),
    report,
    failures,
    slowTests,
    seconds,
    setAside,
  };
}
