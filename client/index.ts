/** The library: what `assay run`, `assay grade` and `assay report` do, with no terminal. */
import { InputError } from '../lib/base/input-error.js';
import type { Progress } from '../lib/domain/matrix.js';
import type { Row } from '../lib/domain/row.js';
import { parseRunOptions, type RunOptions } from '../lib/domain/run-options.js';
import { isPaid } from '../lib/engine/planner/cost/projection.js';
import { preflight } from '../lib/engine/planner/preflight.js';
import { importAnswers, type ImportOptions } from '../lib/operations/import-answers/import-answers.js';
import { buildReport, type Report } from '../lib/results/analysis/report.js';
import { openProject, type ProjectOptions } from '../lib/storage/project/project.js';
import { findRun } from '../lib/storage/runs/runs.js';
import { ownQueue } from '../worker/fingerprint.js';
import { openLink, withLink } from './link.js';

export { trippedGates } from '../lib/results/analysis/gates.js';
export { renderMarkdown, renderText } from '../lib/results/report/text.js';
export type {
  AgentInput,
  Extension,
  ExtensionAgent,
  ExtensionGrader,
  ExtensionSource,
  GradedItem,
  GraderInput,
  GraderResult,
  SourceQuestion,
} from '../lib/domain/extension.js';
export { InputError };
export type { Progress, Report, Row };

export type StartOptions = Omit<RunOptions, 'detach' | 'preflightOnly'>;
export type GradeOptions = ProjectOptions & ImportOptions;
export type ReadOptions = ProjectOptions & {
  /** An id or a unique prefix. The latest run by default. */
  run?: string;
};

export interface StartedRun {
  id: string;
  /** Resolves when the run has closed or is paused by a quota. The report's `run.status` tells how it stands. */
  finished(onProgress?: (progress: Progress) => void): Promise<Report>;
  /** Stops the run and its spending, and leaves it resumable. */
  cancel(): Promise<void>;
}

/** Starts or resumes a run, which goes on whether or not this process does. A paid one needs `budget` or `yes`. */
export async function startRun(given: StartOptions = {}): Promise<StartedRun> {
  const options = parseRunOptions(given, 'startRun');
  const project = await openProject(options);
  const checked = await preflight(project, options);
  const { run } = checked;

  if (isPaid(checked.plan) && !options.yes && options.budget === undefined) {
    throw new InputError(
      'This run spends money. Give "budget" in dollars, or "yes: true" to accept the default cap.',
    );
  }

  const [{ commitAndStart }, { Follower }] = await Promise.all([import('./start.js'), import('./follow.js')]);
  const queue = ownQueue(project, checked.plan);
  await withLink(openLink(project, { queue, replace: true }), (link) =>
    commitAndStart(project, link, checked, options),
  );

  return {
    id: run.id,
    async finished(onProgress = () => undefined) {
      await withLink(openLink(project, { queue }), (link) =>
        new Follower(project, link, run.id, onProgress).follow(),
      );
      return buildReport(await run.read());
    },
    async cancel() {
      await withLink(openLink(project, { queue }), (link) =>
        new Follower(project, link, run.id, () => undefined).stop(),
      );
    },
  };
}

/** Makes a run from answers produced elsewhere, with no judge, and gives its report. */
export async function grade(options: GradeOptions): Promise<Report> {
  const run = await importAnswers(await openProject(options), options);
  return buildReport(await run.read());
}

export async function report(options: ReadOptions = {}): Promise<Report> {
  return buildReport(await (await findRun(await openProject(options), options.run)).read());
}

/** One row for each finished cell. */
export async function rows(options: ReadOptions = {}): Promise<Row[]> {
  return (await findRun(await openProject(options), options.run)).rows.all();
}
