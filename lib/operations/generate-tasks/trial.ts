/** Finds out, by running them, which tests a task's solution makes pass. */
import { difference, intersection, once, uniq } from 'es-toolkit';
import type { Change } from '../../runtime/sandbox/patch-changes.js';
import type { ReportedTest } from '../../sources/tasks/check/reports/reported-test.js';
import { runCheck, type CheckResult } from '../../sources/tasks/check/run-check.js';
import { solutionChanges } from '../../sources/tasks/check/solution.js';
import {
  workspaceFromStorage,
  type Workspace,
  type WorkspacePlace,
} from '../../sources/tasks/check/workspace.js';
import type { Check } from '../../sources/tasks/key.js';
import type { Task } from '../../sources/tasks/task.js';
import type { Draft } from './draft.js';
import { dropped, type Dropped } from './reasons.js';
import type { CheckFields } from './runners/runner.js';
import type { Workbench } from './workbench.js';

/** How long tests may take on the solution. */
const MOST_SECONDS = 180;
const LEAST_CHECK_SECONDS = 60;
/** Stands for a check that writes no report, which passes or fails as a whole. */
const WHOLE_CHECK = 'the check';

export interface Proved {
  result: 'proved';
  fields: Draft['fields'];
  failToPass: string[];
  /** What those tests say with no change. */
  failures: ReportedTest[];
  place: WorkspacePlace;
}

/** A proven task with its prompt. */
export type Made = Proved & Draft;

/** Of several tests with one name, all must pass. */
function passedIn({ report, failures, ending }: CheckResult, { check_report: file }: CheckFields): string[] {
  if (file === undefined) return ending === 'passed' ? [WHOLE_CHECK] : [];
  if (ending === 'hung') return [];

  const failed = failures.map(({ name }) => name);
  return difference(uniq(report.passed), failed);
}

export function faultOfSolution(run: CheckResult, command: CheckFields): Dropped | null {
  if (run.ending === 'hung') return dropped('hangs', run.output);
  return passedIn(run, command).length === 0 ? dropped('noPass', run.output) : null;
}

export class Trial {
  private readonly workspace: Workspace;
  private readonly solution = once(() => solutionChanges(this.check, this.workspace));

  private constructor(
    private readonly bench: Workbench,
    private readonly check: Check,
    readonly place: WorkspacePlace,
  ) {
    this.workspace = workspaceFromStorage(bench.project, place);
  }

  static async of(bench: Workbench, { key, item, subject }: Task): Promise<Trial> {
    if (!key.check) throw new Error(`The task "${item.id}" has no check.`);
    return new Trial(bench, key.check, await bench.placeOf(subject, item.packages));
  }

  async onSolution(command: CheckFields): Promise<CheckResult> {
    return this.run(command, await this.solution(), MOST_SECONDS);
  }

  /**
   * Runs the tests twice on the solution and twice with no change, and keeps those that do the same both times.
   * `solved` is the first run on the solution. `objection` may drop the task on the first run with no change.
   */
  async prove(
    command: CheckFields,
    solved: CheckResult,
    objection?: (unsolved: CheckResult) => Dropped | null,
  ): Promise<Proved | Dropped> {
    const passed = (run: CheckResult) => passedIn(run, command);
    const patience = Math.min(MOST_SECONDS, 10 + 3 * solved.seconds);

    const unsolved = await this.run(command, [], patience);
    const refusal = objection?.(unsolved);
    if (refusal) return refusal;
    if (difference(passed(solved), passed(unsolved)).length === 0) return dropped('idle');

    const solvedAgain = await this.onSolution(command);
    const unsolvedAgain = await this.run(command, [], patience);
    const steady = intersection(passed(solved), passed(solvedAgain));
    const failToPass = difference(steady, [...passed(unsolved), ...passed(unsolvedAgain)]);
    const passToPass = intersection(steady, intersection(passed(unsolved), passed(unsolvedAgain)));
    if (failToPass.length === 0) {
      const unsteady = difference(passed(solved), passed(unsolved)).join('\n');
      return dropped('flaky', solvedAgain.ending === 'passed' ? unsteady : solvedAgain.output);
    }
    // A test whose name changes is absent from every run but its own.
    const isRenamed = (run: CheckResult) =>
      run.ending === 'passed' &&
      run.failures.length === 0 &&
      run.report.passed.length >= solved.report.passed.length;
    if (isRenamed(unsolved) || isRenamed(unsolvedAgain)) return dropped('flaky');

    const lists =
      command.check_report === undefined
        ? {}
        : { fail_to_pass: failToPass, pass_to_pass: passToPass.length > 0 ? passToPass : undefined };
    // Ten times what the solution took, rounded up to half a minute.
    const seconds = Math.max(LEAST_CHECK_SECONDS, Math.ceil(solved.seconds / 3) * 30);
    return {
      result: 'proved',
      fields: { ...command, check_seconds: seconds, ...lists },
      failToPass,
      failures: unsolved.failures.filter(({ name }) => failToPass.includes(name)),
      place: this.place,
    };
  }

  private async run(
    { check: command = '', check_report: report }: CheckFields,
    changes: Change[],
    seconds: number,
  ) {
    const check = {
      ...this.check,
      command,
      report: report ?? null,
      tests: [],
      failToPass: report === undefined ? undefined : [],
    };
    const ran = await runCheck(check, changes, { workspace: this.workspace, seconds });
    this.bench.testSeconds += ran.seconds;
    for (const name of ran.slowTests) this.bench.slowTests.add(name);
    return ran;
  }
}
