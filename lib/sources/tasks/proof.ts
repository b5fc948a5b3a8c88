import { listOf } from '../../base/input-error.js';
import { abridge } from '../../base/wording.js';
import type { Change } from '../../runtime/sandbox/patch-changes.js';
import type { CheckContext, CheckRun } from './check/command.js';
import { runCheck, type CheckResult } from './check/run-check.js';
import { solutionChanges } from './check/solution.js';
import { runTestFirst, testsIn } from './check/test-first.js';
import { missingTests, shapesOf } from './check/test-names.js';
import type { Check, TaskKey } from './key.js';
import type { SpecFields } from './spec.js';

const SHOWN_CHARACTERS = 2000;

export interface CheckDefect {
  field: keyof SpecFields;
  /** What went wrong, as a clause. */
  problem: string;
  advice: string;
  output: string;
}

/** The result of validating a check: the tests that pass on the solution, or what is wrong with the check. */
export type Proof = { tests: string[] } | { flaw: CheckDefect };

function flawed(field: CheckDefect['field'], problem: string, advice: string, { output }: CheckRun): Proof {
  return { flaw: { field, problem, advice, output: abridge(output, SHOWN_CHARACTERS) } };
}

function adviceFor({ ending, setAside }: CheckResult): string {
  if (ending === 'hung') return 'Fix it, or raise "check_seconds".';
  if (setAside.length > 0) {
    return `It runs without changes to tests and test settings, here in ${listOf(setAside)}. Move those to checks/, or list them in "editable".`;
  }
  return 'Fix one of them. A check has no network, and what it needs comes from "environment": "assay doctor" tries that.';
}

/**
 * If the solution has tests, runs the test-first rule on it, to verify the command that will run an agent's tests.
 * Returns null when it finds no flaw.
 */
async function proveTestFirst(key: TaskKey, solution: Change[], trial: CheckContext): Promise<Proof | null> {
  if (!key.testFirst || testsIn(solution).length === 0) return null;

  const ran = await runTestFirst(key.testFirst, solution, trial);
  if (ran.ending === 'passed') return null;
  return flawed(
    'requires_tdd_mode',
    `on the solution ${ran.summary}`,
    'Fix them, or set "test_command".',
    ran,
  );
}

/** Shows that a check passes on the task's solution and fails with no change. */
export async function proveCheck(key: TaskKey, check: Check, trial: CheckContext): Promise<Proof> {
  const solution = await solutionChanges(check, trial.workspace);
  const after = await runCheck(check, solution, trial);
  if (after.ending !== 'passed') {
    return flawed('check', `on the solution the check ${after.summary}`, adviceFor(after), after);
  }

  const tests = check.failToPass ? check.tests : after.report.passed;
  if (check.report && tests.length === 0) {
    const problem = `on the solution the check leaves no passed test in ${check.report}`;
    return flawed('check_report', problem, 'Have it write a report such as JUnit XML there.', after);
  }

  const before = await runCheck({ ...check, tests }, [], trial);
  // Tests that seem to be missing may only have been renamed, which a second run of the solution shows.
  const shapes = before.lacksTests ? shapesOf(tests, (await runCheck(check, solution, trial)).report) : [];
  if (
    before.ending === 'passed' ||
    (before.lacksTests && missingTests(tests, before.report, shapes).length === 0)
  ) {
    return flawed('check', 'the check passes with no change', 'Make it test what the task asks for.', before);
  }

  const passing = check.failToPass?.find(
    (name) => before.report.passed.includes(name) && !before.report.unpassed.includes(name),
  );
  if (passing !== undefined)
    return flawed('fail_to_pass', `"${passing}" passes with no change`, 'Move it to "pass_to_pass".', before);
  return (await proveTestFirst(key, solution, trial)) ?? { tests };
}
