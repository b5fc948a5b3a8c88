import { gammaln } from 'simple-statistics';

// Looked up once: in a VM context, such as Jest's, a global costs more than the arithmetic of these loops.
const { abs, floor } = Math;

const TINY = 1e-300;
const PRECISION = 1e-13;
const MOST_TERMS = 5000;
const BISECTIONS = 44;

/** The point between `low` and `high` at which `isPast` turns from false to true. */
export function bisect(low: number, high: number, isPast: (value: number) => boolean, steps = BISECTIONS) {
  let [below, above] = [low, high];

  for (let step = 0; step < steps; step++) {
    const middle = (below + above) / 2;
    if (isPast(middle)) above = middle;
    else below = middle;
  }
  return (below + above) / 2;
}

/** The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method. */
function betaFraction(x: number, a: number, b: number): number {
  let [value, ratioAbove, ratioBelow] = [1, 1, 0];

  for (let term = 1; term <= MOST_TERMS; term++) {
    const m = floor(term / 2);
    const numerator = term % 2 === 0 ? m * (b - m) * x : -(a + m) * (a + b + m) * x;
    const coefficient = numerator / ((a + term - 1) * (a + term));

    ratioBelow = 1 / (1 + coefficient * ratioBelow || TINY);
    ratioAbove = 1 + coefficient / ratioAbove || TINY;
    value *= ratioAbove * ratioBelow;
    if (abs(ratioAbove * ratioBelow - 1) < PRECISION) break;
  }
  return 1 / value;
}

export function betaCdf(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  if (x >= 1) return 1;

  const logBeta = gammaln(a) + gammaln(b) - gammaln(a + b);
  const front = Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta);

  // The fraction converges quickly only below the mode, so the other side goes by symmetry.
  if (x < (a + 1) / (a + b + 2)) return (front * betaFraction(x, a, b)) / a;
  return 1 - (front * betaFraction(1 - x, b, a)) / b;
}

export function betaQuantile(probability: number, a: number, b: number): number {
  return bisect(0, 1, (x) => betaCdf(x, a, b) >= probability);
}

const knownQuantiles = new Map<string, number>();

/** A quantile of Student's t, for a probability above one half. */
export function tQuantile(probability: number, degrees: number): number {
  const key = `${probability}/${degrees}`;
  const known = knownQuantiles.get(key);
  if (known !== undefined) return known;

  const x = betaQuantile(2 * (1 - probability), degrees / 2, 0.5);
  const quantile = Math.sqrt((degrees * (1 - x)) / x);
  knownQuantiles.set(key, quantile);
  return quantile;
}
