import type { Progress } from '../lib/domain/matrix.js';
import { formatUsd } from '../lib/domain/money.js';
import { describeProgress } from '../lib/domain/progress.js';
import { DEFAULT_CAP_USD, WARN_AT_USD } from '../lib/storage/runs/cap.js';
import { note } from './terminal.js';

const CLEAR_LINE = '\r\u001B[K';
/** A log gets a line at most this often. */
const LOG_EVERY_MS = 5000;

/** Shows a run's progress on standard error: one live line on a terminal, and now and then a line in a log. */
export class ProgressLine {
  private readonly isLive = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private last = { at: 0, state: '' };
  private hasWarned = false;

  show(progress: Progress): void {
    // A workflow that has not read its plan yet knows neither its cells nor its cap.
    if (progress.planned === 0) return;

    const line = describeProgress(progress);
    const state = `${progress.done} ${progress.status} ${String(progress.waitingForMoney)}`;
    this.warnOfSpend(progress);

    if (this.isLive) {
      process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    } else if (state !== this.last.state && Date.now() - this.last.at >= LOG_EVERY_MS) {
      this.last = { at: Date.now(), state };
      note(line);
    }
  }

  clear(): void {
    if (this.isLive) process.stderr.write(CLEAR_LINE);
  }

  warnOfSpend({ spentUsd, capUsd }: Pick<Progress, 'spentUsd' | 'capUsd'>): void {
    if (this.hasWarned || capUsd !== DEFAULT_CAP_USD || spentUsd <= WARN_AT_USD) return;

    this.hasWarned = true;
    this.clear();
    note(`Warning: this run has passed ${formatUsd(WARN_AT_USD)}. It halts at ${formatUsd(capUsd)}.`);
  }
}
