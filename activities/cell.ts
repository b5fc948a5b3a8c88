import { freemem, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CellSteps } from '../lib/domain/cell-steps.js';
import { agentQueue, type CellRef, type CellSummary } from '../lib/domain/matrix.js';
import { obtainAttempt } from '../lib/engine/cell/attempts.js';
import { measureBaseline, storedBaseline } from '../lib/engine/cell/baseline.js';
import { endingFromRows, finishRun } from '../lib/engine/cell/finish.js';
import { gradeOnce, gradesAtOnce, judgeTrouble, storedGrade } from '../lib/engine/cell/grading.js';
import { openCell, type Cell } from '../lib/engine/cell/open-run.js';
import { writeRow } from '../lib/engine/cell/rows.js';
import { hasSubject, prepareSubject } from '../lib/engine/cell/workspace.js';
import { updateOutdatedGrades } from '../lib/operations/regrade/outdated-grades.js';
import { prepareTrace } from '../lib/results/records/trace/prepare.js';
import { runTotalsOf } from '../lib/storage/runs/totals.js';
import type { Host } from './host.js';
import { currentWorkflowRun, step } from './step.js';

const LONGEST_ERROR = 500;
const SPARE_MEMORY_BYTES = 1024 ** 3;

/** Always false outside Linux: macOS counts its caches as used memory, so its figure would mislead. */
function isMemoryShort(): boolean {
  const limit = Math.min(process.constrainedMemory() || Infinity, totalmem());
  const available = Math.min(freemem(), process.availableMemory());
  return process.platform === 'linux' && available < Math.min(SPARE_MEMORY_BYTES, limit / 10);
}

/** A cell that was reset can end after its matrix has closed, so it refreshes the run's outputs itself. */
async function refreshIfClosed(cell: Cell): Promise<void> {
  const { run, root, backends } = cell;
  const state = await run.state();
  if (state.status === 'running') return;

  await updateOutdatedGrades(cell, cell.signal);
  const ending = await endingFromRows(run);
  await backends.stopIdle();
  await finishRun(
    run,
    root,
    ending.status === 'stopped' ? { status: state.status, reason: state.reason } : ending,
  );
}

/** The six steps of a cell. Each finds what it needs in the store, so none depends on the host of the one before. */
export function cellActivities(host: Host) {
  function cellStep<Args extends unknown[], Result>(work: (cell: Cell, ...args: Args) => Promise<Result>) {
    return step(host, async (signal, ref: CellRef, ...args: Args) =>
      work(openCell(await host.open(ref), ref.cell, signal), ...args),
    );
  }

  return {
    preflight: step(host, async (signal, ref: CellRef) => {
      if (ref.waitMs) await sleep(ref.waitMs, undefined, { signal });
      const cell = openCell(await host.open(ref), ref.cell, signal);
      await cell.run.ledger.refresh();

      return {
        queue: agentQueue(cell.agent, ref.queue),
        hasSubject: hasSubject(cell),
        // Whether the baseline needs no measuring. Stored workflow histories fix this field's name.
        hasFloor: (await storedBaseline(cell)) !== null,
        gradesAtOnce: gradesAtOnce(cell),
      };
    }),

    sandbox: cellStep(prepareSubject),

    baseline: cellStep((cell) => measureBaseline(cell)),

    invokeAgent: cellStep(async (cell, isRetry: boolean) => {
      const { attempt } = await obtainAttempt(cell, { workflowRun: currentWorkflowRun(), isRetry });
      await prepareTrace(cell.run, cell.id, cell.signal);
      return attempt;
    }),

    grade: cellStep((cell, attempt: number) => gradeOnce(cell, attempt, currentWorkflowRun())),

    /** Writes the cell's row. `steps` is null for a cancelled cell, whose spend is shown but which gets no row. */
    ledger: cellStep(async (cell, steps: CellSteps | null): Promise<CellSummary | null> => {
      cell.views.touch();
      if (!steps) return null;

      await prepareTrace(cell.run, cell.id, cell.signal);
      const { outcome, score, error } = await writeRow(cell, steps, currentWorkflowRun());
      const stored = steps.attempt === undefined ? null : await cell.run.attempt(cell.id, steps.attempt);
      // Stop reasons and rate limits from an earlier workflow run are ignored, since they may no longer apply.
      const attempt = stored?.workflow_run === currentWorkflowRun() ? stored : null;
      const graded = steps.grade && cell.plan.judge ? await storedGrade(cell, steps.grade) : null;
      const judging = graded && judgeTrouble(graded);
      await refreshIfClosed(cell);

      return {
        cell: cell.id,
        outcome,
        score,
        error: (judging?.message ?? attempt?.stop_reason ?? error)?.slice(0, LONGEST_ERROR) ?? null,
        stop: judging?.stop ?? attempt?.stop ?? null,
        ...(judging && !judging.stop && { judgeFailed: true }),
        strained: attempt?.rate_limited === true || isMemoryShort(),
        standing: await runTotalsOf(cell.run),
      };
    }),
  };
}

export type CellActivities = ReturnType<typeof cellActivities>;
