import { mean, sampleVariance } from 'simple-statistics';
import { listOf } from '../../base/input-error.js';
import { groupBy, known } from '../../base/lists.js';
import { OFFLINE_MODEL } from '../../domain/model.js';
import { groupKey } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import type { Row } from '../../domain/row.js';
import { hasPassed } from './cells.js';

const LARGEST_AGREEING_GAP = 0.25;

export interface JudgeReview {
  model: string | null;
  judged: number;
  pending: number;
  /** The standard deviation of the judge's score for one answer, when it was sampled more than once. */
  noise: number | null;
  disagreements: { cell: string; score: number; judge_score: number }[];
}

export interface SuspectKey {
  item: string;
  reason: string;
}

/** Null for a run with no judge. */
export function reviewJudge(plan: Plan, rows: Row[]): JudgeReview | null {
  const answered = rows.filter(({ outcome }) => outcome === 'ok');
  const judged = answered.filter((row) => row.judge_score !== null);
  const pending = answered.filter((row) => row.judge_pending).length;
  if (judged.length === 0 && pending === 0) return null;

  const samples = known(judged.map((row) => row.judge_samples)).filter(({ length }) => length > 1);
  const disagreements = judged.flatMap(({ cell, score, judge_score }) => {
    if (score === null || judge_score === null) return [];
    return Math.abs(score - judge_score) > LARGEST_AGREEING_GAP + 1e-9 ? [{ cell, score, judge_score }] : [];
  });

  return {
    model: plan.judge?.model ?? null,
    judged: judged.length,
    pending,
    noise: samples.length > 0 ? Math.sqrt(mean(samples.map((scores) => sampleVariance(scores)))) : null,
    disagreements,
  };
}

const missedFacts = ({ facts = {} }: Row) => Object.keys(facts).filter((fact) => !facts[fact]);

/** The one way in which all of these answers fail, if there is one. */
function sharedFailure([first, ...others]: Row[]): string | null {
  if (!first) return null;

  const isSame = (row: Row) =>
    row.score === first.score &&
    row.grade_detail === first.grade_detail &&
    missedFacts(row).join() === missedFacts(first).join();
  if (!others.every(isSame)) return null;

  const missed = first.hallucinated ? [] : missedFacts(first);
  if (missed.length > 0) return `every answer misses ${listOf(missed)}`;
  return `every answer fails alike (${first.grade_detail ?? `score ${first.score ?? 0}`})`;
}

/**
 * Finds questions that every group fails in the same way, which suggests a wrong answer key. The judge reads the same
 * key, so it cannot catch these.
 */
export function findSuspectKeys(plan: Plan, rows: Row[]): SuspectKey[] {
  // The offline model only matches keywords, so its failures are no evidence that a key is wrong.
  if (plan.groups.filter(({ model }) => model !== OFFLINE_MODEL).length < 2) return [];

  const graded = groupBy(
    rows.filter(({ outcome, score }) => outcome === 'ok' && score !== null),
    ({ id }) => id,
  );

  return plan.items.flatMap(({ id, produces }) => {
    const answers = graded.get(id) ?? [];
    const isFailedByAll =
      new Set(answers.map(groupKey)).size === plan.groups.length && !answers.some(hasPassed);
    const reason = produces === 'answer' && isFailedByAll ? sharedFailure(answers) : null;
    return reason === null ? [] : [{ item: id, reason }];
  });
}
