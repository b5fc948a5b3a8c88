import type { Progress } from '../lib/domain/matrix.js';
import { formatUsd } from '../lib/domain/money.js';
import { describeProgress } from '../lib/domain/progress.js';
import { DEFAULT_CAP_USD, WARN_AT_USD } from '../lib/storage/runs/cap.js';
import { LiveLine } from './live-line.js';
import { note } from './terminal.js';

/** Shows a run's progress. */
export class ProgressLine {
  private readonly line = new LiveLine();
  private hasWarned = false;

  show(progress: Progress): void {
    // A workflow that has not read its plan yet knows neither its cells nor its cap.
    if (progress.planned === 0) return;

    const state = `${progress.done} ${progress.status} ${String(progress.waitingForMoney)}`;
    this.warnOfSpend(progress);
    this.line.show(describeProgress(progress), state);
  }

  clear(): void {
    this.line.clear();
  }

  warnOfSpend({ spentUsd, capUsd }: Pick<Progress, 'spentUsd' | 'capUsd'>): void {
    if (this.hasWarned || capUsd !== DEFAULT_CAP_USD || spentUsd <= WARN_AT_USD) return;

    this.hasWarned = true;
    this.clear();
    note(`Warning: this run has passed ${formatUsd(WARN_AT_USD)}. It halts at ${formatUsd(capUsd)}.`);
  }
}
