import { bisect } from './bisect.js';
import type { Interval } from './intervals.js';

// Looked up once: in a VM context, such as Jest's, a global costs more than the arithmetic of these loops.
const { max, min } = Math;

/** Wealth is split evenly among gamblers who each stake one fixed share of theirs on every item. */
const STAKES = [0.15, 0.3, 0.45, 0.6, 0.9];
const BISECTIONS = 24;

/**
 * The most wealth ever reached, from 1, by betting that values are above `claim`. If their mean is not, it
 * reaches 1/α with a chance of at most α, however often one looks (Ville's inequality).
 */
function peakWealth(values: number[], claim: number, [floor, ceiling]: Interval, enough = Infinity): number {
  const wealth = STAKES.map(() => 1 / STAKES.length);
  let peak = 1;

  for (const value of values) {
    // No loss may be more than the stake, even where a dataset scores outside the usual range.
    const gain = (min(ceiling, max(floor, value)) - claim) / (claim - floor);
    let total = 0;
    for (let index = 0; index < wealth.length; index++) {
      total += wealth[index] = (wealth[index] ?? 0) * (1 + (STAKES[index] ?? 0) * gain);
    }

    peak = max(peak, total);
    if (peak >= enough) break;
  }
  return peak;
}

const mirror = (values: number[]) => values.map((value) => -value);

/** A two-sided p-value for a mean of 0 that stays valid whenever the values stop coming. */
export function bettingP(values: number[], [floor, ceiling]: Interval): number {
  const peak = max(
    peakWealth(values, 0, [floor, ceiling]),
    peakWealth(mirror(values), 0, [-ceiling, -floor]),
  );
  return min(1, 2 / peak);
}

function lowerBound(values: number[], [floor, ceiling]: Interval, tail: number): number {
  const isPlausible = (claim: number) => peakWealth(values, claim, [floor, ceiling], 1 / tail) < 1 / tail;
  return bisect(floor, ceiling, isPlausible, BISECTIONS);
}

/** A confidence sequence for the mean: every claim against which no bet has yet won enough. */
export function bettingInterval(values: number[], [floor, ceiling]: Interval, alpha: number): Interval {
  return [
    lowerBound(values, [floor, ceiling], alpha / 2),
    -lowerBound(mirror(values), [-ceiling, -floor], alpha / 2),
  ];
}
