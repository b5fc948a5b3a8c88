import { abridge } from '../../../base/wording.js';
import type { Grade } from '../../../domain/grading.js';
import type { ReportedTest } from './reports/reported-test.js';

const MOST_TESTS_KEPT = 50;
const MOST_FAILURES_SHOWN = 3;
const LONGEST_FAILURE = 2000;

/** What a grade records of the tests that had to pass. The first few that failed keep the runner's message. */
export function tallyOf(needed: number, missing: string[], failures: ReportedTest[] = []): Grade['tests'] {
  const named = missing.slice(0, MOST_TESTS_KEPT).map((name, index) => {
    const detail = index < MOST_FAILURES_SHOWN && failures.find((test) => test.name === name)?.detail;
    return { name, ...(detail && { detail: abridge(detail, LONGEST_FAILURE) }) };
  });
  return { needed, missed: missing.length, missing: named };
}

export function describeMissing(needed: number, missing: string[]): string {
  return `${missing.length} of ${needed} tests did not pass, such as "${missing[0] ?? ''}"`;
}

/** The first few failures, each with its name and all that the runner says of it. */
export function describeFailures(failures: ReportedTest[]): string[] {
  return failures
    .slice(0, MOST_FAILURES_SHOWN)
    .map(({ name, detail = '' }) => abridge(`${name}\n${detail}`, LONGEST_FAILURE));
}
