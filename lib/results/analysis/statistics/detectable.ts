import betaQuantile from '@stdlib/stats-base-dists-beta-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, sampleStandardDeviation } from 'simple-statistics';
import { bisect } from './bisect.js';
import { NEGLIGIBLE } from './intervals.js';
import { fewestWins } from './sign-flip.js';

const POWER = 0.8;
const MOST_ITEMS = 1e6;

/** How much paired differences vary. */
export interface Noise {
  deviation: number;
  /** The usual size of a difference that is not a tie. Null when there are no ties. */
  step: number | null;
}

/** `step` is what to assume when every item is a tie. */
export function noiseOf(differences: number[], step: number): Noise {
  const sizes = differences.map(Math.abs).filter((size) => size > NEGLIGIBLE);
  const deviation = differences.length > 1 ? sampleStandardDeviation(differences) : 0;

  if (sizes.length === differences.length && deviation > NEGLIGIBLE) return { deviation, step: null };
  return { deviation, step: sizes.length > 0 ? mean(sizes) : step };
}

/** The smallest true difference that this many items detect with 80% power. Null when none could be significant. */
export function detectableDifference(
  { deviation, step }: Noise,
  items: number,
  alpha: number,
): number | null {
  const wins = fewestWins(alpha);
  if (items < wins) return null;

  const errors = tQuantile(1 - alpha / 2, items - 1) + tQuantile(POWER, items - 1);
  // Ties carry no evidence, so however low the variance is, at least `wins` items must differ between the groups.
  const movedShare = betaQuantile(POWER, wins, items - wins + 1);
  return Math.max((errors * deviation) / Math.sqrt(items), movedShare * (step ?? 0));
}

/** How many items would detect a difference of `target`. */
export function itemsToDetect(noise: Noise, target: number, alpha: number): number {
  const isEnough = (items: number) =>
    (detectableDifference(noise, Math.floor(items), alpha) ?? Infinity) <= target;
  return Math.round(bisect(1, MOST_ITEMS, isEnough, 22));
}
