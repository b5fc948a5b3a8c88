import { parseCellId } from '../../domain/cell-id.js';
import type { OpenRun } from '../../engine/cell/open-run.js';
import { isOutdated } from '../../sources/table.js';
import { lastAttempt, storedAnswer, withoutSpending } from './regrade-row.js';

/**
 * Grades again every answer that an older grader graded, so that a run never mixes two. It uses the plan's keys and
 * the stored verdicts, and so spends nothing. Each earlier grade stays in the row log.
 */
export async function updateOutdatedGrades(opened: OpenRun, signal: AbortSignal): Promise<void> {
  const { run } = opened;
  const [plan] = await Promise.all([run.latestPlan(), run.rows.refresh()]);
  const open = { ...opened, plan, items: new Map(plan.items.map((item) => [item.id, item])) };

  for (const [cell, { graderVersion }] of [...run.rows.current]) {
    const item = open.items.get(parseCellId(cell).item);
    if (!item || !isOutdated(graderVersion, item)) continue;

    signal.throwIfAborted();
    const row = await run.rows.of(cell);
    const answer = row && storedAnswer(open, row, item, await lastAttempt(open, row));
    if (answer) await run.rows.add(await withoutSpending(open, answer, signal));
  }
}
