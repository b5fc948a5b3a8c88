import * as z from 'zod';

/** From best to worst. */
export const LEVELS = ['PASS', 'WARN', 'FAIL'] as const;
export const levelSchema = z.enum(LEVELS);
export type Level = z.infer<typeof levelSchema>;

const VALUES: Record<Level, number> = { PASS: 1, WARN: 0.5, FAIL: 0 };
const PASS_FROM = 0.85;
const WARN_FROM = 0.65;
const MILLION = 1e6;

export interface RatedRubric {
  name: string;
  weight: number;
  hardFailAt: Level;
  verdict: Level;
}

export interface RubricScore {
  weightedScore: number;
  verdict: Level;
  /** The rubrics that fail the task whatever its score. */
  hardFails: string[];
}

const severity = (verdict: Level) => LEVELS.indexOf(verdict);

export function worstOf(all: readonly Level[]): Level {
  return all.reduce((worst, verdict) => (severity(verdict) > severity(worst) ? verdict : worst), 'PASS');
}

/** Adds in whole millionths, so that floating point cannot put a sum on the wrong side of a boundary. */
export function millionthsOf(amounts: readonly number[]): number {
  return amounts.reduce((sum, amount) => sum + Math.round(amount * MILLION), 0);
}

function bandOf(weightedScore: number): Level {
  if (weightedScore >= PASS_FROM) return 'PASS';
  return weightedScore >= WARN_FROM ? 'WARN' : 'FAIL';
}

export function scoreRubrics(rubrics: readonly RatedRubric[]): RubricScore {
  const millionths = millionthsOf(rubrics.map(({ weight, verdict }) => weight * VALUES[verdict]));
  // Weights may sum to 1.01.
  const weightedScore = Math.min(1, Math.round(millionths / (MILLION / 100)) / 100);

  const hardFails = rubrics
    .filter(({ verdict, hardFailAt }) => severity(verdict) >= severity(hardFailAt))
    .map(({ name }) => name);
  return { weightedScore, verdict: hardFails.length > 0 ? 'FAIL' : bandOf(weightedScore), hardFails };
}
