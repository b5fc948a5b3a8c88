import type { Progress } from './matrix.js';
import { formatUsd } from './money.js';

function describeSeconds(seconds: number): string {
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** One line, such as `12/48 cells · 1 void · $0.31 of $5.00 · about 4 min left`. */
export function describeProgress(progress: Progress): string {
  const { status, done, planned, failed, running, spentUsd, capUsd, secondsLeft } = progress;

  return [
    `${done}/${planned} cells`,
    failed > 0 && `${failed} failed`,
    progress.void > 0 && `${progress.void} void`,
    running > 0 && `${running} running`,
    `${formatUsd(spentUsd)} of ${formatUsd(capUsd)}`,
    progress.waitingForMoney && 'a call waits for money',
    status === 'paused' && 'paused',
    status === 'running' &&
      secondsLeft !== null &&
      done < planned &&
      `about ${describeSeconds(secondsLeft)} left`,
  ]
    .filter(Boolean)
    .join(' · ');
}
