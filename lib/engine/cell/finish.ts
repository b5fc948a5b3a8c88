import { allFinished } from '../../base/lists.js';
import { DECIDED, type RunEnding } from '../../domain/matrix.js';
import { plannedCells } from '../../domain/plan.js';
import { isDecided } from '../../results/analysis/decision/stopping.js';
import { writeCanaryOutputs } from '../../results/canary/write.js';
import { writeRecord } from '../../results/records/write.js';
import { writeReport } from '../../results/report/write.js';
import type { RunData, RunStore } from '../../storage/runs/run-store.js';
import { writeViews } from '../../storage/runs/views.js';

/** Writes something from a run's data. It is called again after every resume and retry. */
export type Finisher = (run: RunStore, data: RunData, root: string) => Promise<unknown>;

const FINISHERS: Finisher[] = [writeReport, writeRecord, writeCanaryOutputs];

/** Brings everything that is made from a run's rows and ledger up to date. A file that is current is not touched. */
export async function writeOutputs(run: RunStore, root: string): Promise<void> {
  await writeViews(run);
  const data = await run.read();

  // They run side by side, since the trace mostly waits for the disk.
  await allFinished(FINISHERS.map((finisher) => finisher(run, data, root)));
}

/** The run's status once the requested work is done. After a retry, other cells may still be missing. */
export async function endingFromRows(run: RunStore): Promise<RunEnding> {
  await run.rows.refresh();
  const plan = await run.plan();
  const missing = plannedCells(plan) - run.rows.current.size;

  if ([...run.rows.current.values()].some(({ outcome }) => outcome === 'halted')) {
    return { status: 'halted', reason: 'The cap cut some cells short.' };
  }
  if (plan.untilDecided && isDecided(plan, run.rows.current)) return DECIDED;
  if (missing > 0)
    return { status: 'stopped', reason: `${missing} ${missing === 1 ? 'cell has' : 'cells have'} not run.` };
  return { status: 'complete', reason: null };
}

/** Marks a run as running, unless it has ended with nothing left to do: a resume must then leave it as it is. */
export async function reopenRun(run: RunStore, hasCellsLeft: boolean, isRetry: boolean): Promise<void> {
  const { status, reason } = await run.state();
  const staysDecided = !isRetry && reason === DECIDED.reason && isDecided(await run.plan(), run.rows.current);
  if (status !== 'complete' || (hasCellsLeft && !staysDecided)) await run.setState('running');
}

export async function finishRun(run: RunStore, root: string, { status, reason }: RunEnding): Promise<void> {
  const before = await run.state();
  if (before.status !== status || before.reason !== reason) await run.setState(status, reason);
  if (!run.storage.isAway) await writeOutputs(run, root);
}
