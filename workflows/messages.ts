import { defineQuery, defineSignal, defineUpdate } from '@temporalio/workflow';
import type { CellSummary, Progress, RunLimits } from '../lib/domain/matrix.js';

export const progressQuery = defineQuery<Progress>('progress');
export const pauseSignal = defineSignal('pause');
export const resumeSignal = defineSignal('resume');
/** Takes a cell's id or a unique prefix, and answers when the cell has ended. */
export const retryCellUpdate = defineUpdate<Omit<CellSummary, 'standing'> | null, [cell: string]>(
  'retryCell',
);
export const setBudgetUpdate = defineUpdate<Progress, [usd: number]>('setBudget');
export const setLimitsUpdate = defineUpdate<Progress, [limits: RunLimits]>('setLimits');
