import { bisect } from './bisect.js';
import type { Interval } from './intervals.js';

// Cached because in a VM context, such as Jest's, looking up a global costs more than the arithmetic in these loops.
const { max, min } = Math;

/**
 * The betting strategies. Each starts with an equal part of the wealth, and bets this share of its own on every item.
 */
const STAKES = [0.15, 0.3, 0.45, 0.6, 0.9];
const BISECTIONS = 24;

/**
 * A sequential test by betting. It starts with a wealth of 1, bets on each value being above `claim`, and returns the
 * highest wealth reached. If the true mean is not above `claim`, the chance of ever reaching 1/α is at most α,
 * however often the result is checked (Ville's inequality).
 */
function peakWealth(values: number[], claim: number, [floor, ceiling]: Interval, enough = Infinity): number {
  const wealth = STAKES.map(() => 1 / STAKES.length);
  let peak = 1;

  for (const value of values) {
    // Some datasets score outside the usual range, so the value is clamped: a loss must never exceed the stake.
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

/** A two-sided p-value for a mean of 0 that is valid no matter when sampling stops. */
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

/** A confidence sequence for the mean: every candidate mean that the betting test has not rejected at `alpha`. */
export function bettingInterval(values: number[], [floor, ceiling]: Interval, alpha: number): Interval {
  return [
    lowerBound(values, [floor, ceiling], alpha / 2),
    -lowerBound(mirror(values), [-ceiling, -floor], alpha / 2),
  ];
}
