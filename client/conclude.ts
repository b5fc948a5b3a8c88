import { join } from 'node:path';
import { trippedGates } from '../lib/analysis/gates.js';
import { buildReport } from '../lib/analysis/report.js';
import { sumUsd } from '../lib/budget/money.js';
import type { RunOptions } from '../lib/plan/options.js';
import { readRecord } from '../lib/records/read.js';
import { RECORD_FILE } from '../lib/records/record-schema.js';
import { recordNotes } from '../lib/records/write.js';
import type { Project } from '../lib/spec/project.js';
import type { RunData, RunStore } from '../lib/store/run-store.js';
import { LiveViews } from '../lib/store/views.js';
import { Follower, queryProgress } from './follow.js';
import { uiAddress, type Link } from './link.js';
import { ProgressLine } from './progress-line.js';
import { announceGates } from './report-output.js';
import { describeVoidCells, printResults } from './results.js';
import type { Start } from './start.js';
import { EXIT, note, print, printJson } from './terminal.js';

export type FollowOptions = Pick<RunOptions, 'detach' | 'failOn' | 'minScore'> & { json?: boolean };

/** Says what is left to do, and gives the exit code. */
function advise({ plan: { id }, state, rows }: RunData, tripped: string[]): number {
  if (state.status === 'halted') {
    note(`Halted: ${state.reason ?? ''} "assay resume ${id} --budget USD" goes on under a higher cap.`);
    return EXIT.halted;
  }
  if (state.status !== 'complete') {
    note(`Stopped: ${state.reason ?? 'the run did not finish.'}\n"assay resume ${id}" goes on from here.`);
    return EXIT.refused;
  }

  const voided = describeVoidCells(rows);
  if (voided) note(`${voided}\n"assay retry ${id} --failed" runs them again.`);

  announceGates(tripped);
  if (tripped.length > 0) return EXIT.gateTripped;
  return voided ? EXIT.refused : EXIT.done;
}

/** Prints the report of a run that has closed, and gives the exit code. */
export async function conclude(
  run: RunStore,
  options: FollowOptions,
  line = new ProgressLine(),
): Promise<number> {
  const data = await run.read();
  const report = buildReport(data);
  line.warnOfSpend({ spentUsd: sumUsd(data.spend.map(({ costUsd }) => costUsd)), capUsd: data.capUsd ?? 0 });

  printResults(run, report, options);
  const record = await readRecord(join(run.folder, RECORD_FILE)).catch(() => null);
  if (record) recordNotes(record).forEach((text) => note(text));
  return advise(data, trippedGates(report, options));
}

/** Ctrl-C cancels the run, even one that is just starting, and waits for its spending to stop. A second ends the wait. */
function cancelOnInterrupt(follower: Follower, starting: Promise<unknown>, line: ProgressLine): void {
  let isInterrupted = false;

  process.removeAllListeners('SIGINT').on('SIGINT', () => {
    if (isInterrupted) process.exit(EXIT.interrupted);
    isInterrupted = true;

    line.clear();
    note('Stopping the run…');
    // A retry that was handed to an open matrix is "starting" until its cells end, so this cannot wait for that.
    follower
      .cancel()
      .catch(() => starting.then(() => follower.cancel()))
      .catch(() => note('The run could not be reached. Stop it with "assay cancel".'));
  });
}

/** Follows a run that is being started, unless detached, and gives the exit code. */
export async function followRun(
  project: Project,
  link: Link,
  run: RunStore,
  options: FollowOptions,
  starting: Promise<Start>,
) {
  const line = new ProgressLine();
  // Workers on other machines cannot write this one's views and reports.
  const views = run.store.remote ? new LiveViews(run) : null;
  const follower = new Follower(project, link, run.id, (progress) => {
    line.show(progress);
    views?.touch();
  });
  cancelOnInterrupt(follower, starting, line);

  if ((await starting) === 'woken') note(`Run ${run.id} is already running, so no second one was started.`);
  const ui = uiAddress(link, run.id);
  if (ui) note(`Temporal UI: ${ui}`);

  if (options.detach) {
    note(`It goes on in the background. "assay status ${run.id}" shows how far it is.`);
    if (options.json) printJson({ run: run.id, ui });
    else print(run.id);
    return EXIT.done;
  }

  const result = await follower.follow().finally(() => line.clear());
  if (views) {
    await views.settle();
    await (await import('../lib/cell/finish.js')).writeOutputs(run, project.root);
  }
  if (result === 'closed') return conclude(run, options, line);

  const why =
    result === 'quota' ? `is paused. ${(await queryProgress(link, run.id))?.reason ?? ''}\n` : 'is stopped. ';
  note(`Run ${run.id} ${why}"assay resume ${run.id}" goes on from here.`);
  return result === 'quota' ? EXIT.refused : EXIT.interrupted;
}
