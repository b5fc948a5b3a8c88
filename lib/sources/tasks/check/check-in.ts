import { abridge } from '../../../base/wording.js';
import type { SandboxAccess } from '../../../domain/sandbox.js';
import type { Change } from '../../../runtime/sandbox/patch-changes.js';
import { splitInlineTests } from '../inline-tests.js';
import type { Check } from '../key.js';
import { runCommand, type CheckRun, type CheckSettings } from './command.js';
import { applyWork } from './protection.js';
import type { ReportedTest } from './reports/reported-test.js';
import { missingTests, type NameShape } from './test-names.js';
import { readTests, reportOf, type TestReport } from './test-report.js';
import { clearPath, copyIntoWorkspace, putFile, readWorkspaceFile } from './files.js';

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
const MOST_FAILURES_SHOWN = 3;
const MOST_TESTS_KEPT = 50;
const LONGEST_FAILURE = 2000;

async function reportedTests(sandbox: SandboxAccess, { report, failToPass }: Check): Promise<ReportedTest[]> {
  const text = report && (await readWorkspaceFile(sandbox, report));
  // Some runners name a test by its file, and a copy of the workspace has a new path each time.
  return text ? readTests(text.replaceAll(`${sandbox.inside.workspace}/`, ''), failToPass !== undefined) : [];
}

/** Nothing for a check that has no report. */
function tallyOf(needed: string[], missing: string[], failures: ReportedTest[]): Pick<CheckRun, 'tests'> {
  const named = missing.slice(0, MOST_TESTS_KEPT).map((name, index) => {
    const detail = index < MOST_FAILURES_SHOWN && failures.find((test) => test.name === name)?.detail;
    return { name, ...(detail && { detail: abridge(detail, LONGEST_FAILURE) }) };
  });
  return needed.length > 0
    ? { tests: { needed: needed.length, missed: missing.length, missing: named } }
    : {};
}

function failIfTestsMissing(ran: CheckRun, { tests: expected }: MatchedCheck, missing: string[]) {
  if (missing.length === 0 || (ran.ending !== 'passed' && ran.ending !== 'failed')) return ran;

  const lack = `${missing.length} of ${expected.length} tests did not pass, such as "${missing[0] ?? ''}"`;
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

  const shown = failures
    .slice(0, MOST_FAILURES_SHOWN)
    .map(({ name, detail = '' }) => abridge(`${name}\n${detail}`, LONGEST_FAILURE));
  const summary =
    report.passed.length + failures.length === 0 || missing.length === 0
      ? `reported no passed test${ran.ending === 'passed' ? '' : `, and ${ran.summary}`}`
      : `failed: ${missing.length} of ${check.tests.length} tests did not pass, such as "${missing[0] ?? ''}"`;
  return { ...ran, ending: 'failed', summary, output: [ran.output, ...shown].join('\n\n').trim() };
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
  const [report, failures] = [reportOf(tests), tests.filter(({ status }) => status === 'failed')];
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
    ...tallyOf(check.tests, missing, failures),
    report,
    failures,
    slowTests,
    seconds,
    setAside,
  };
}
