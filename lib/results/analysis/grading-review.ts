import { mean, sampleVariance } from 'simple-statistics';
import { listOf } from '../../base/input-error.js';
import { groupBy, known } from '../../base/lists.js';
import { counted, shortListOf } from '../../base/wording.js';
import { OFFLINE_MODEL } from '../../domain/model.js';
import { groupKey } from '../../domain/pairs.js';
import type { Plan } from '../../domain/plan.js';
import { graderVersionOf, type Row } from '../../domain/row.js';
import { isOutdated } from '../../sources/table.js';
import { hasPassed, type GroupCells } from './cells.js';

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

/** An answer of which the rules cannot tell whether it is right. */
export interface MarkedAnswer {
  cell: string;
  reason: string;
  /** What it scores meanwhile. Null while it waits for the judge. */
  score: number | null;
}

export function findMarkedAnswers(rows: Row[]): MarkedAnswer[] {
  return rows.flatMap(({ cell, outcome, review, score }) =>
    outcome === 'ok' && review !== undefined ? [{ cell, reason: review, score }] : [],
  );
}

/** The versions of the graders that graded these rows, in order. */
export function graderVersions(rows: Row[]): number[] {
  return [...new Set(known(rows.map(graderVersionOf)))].sort((a, b) => a - b);
}

/** Warns of scores that are too low if marked answers are right, and of scores from an older grader. */
export function gradingWarnings(plan: Plan, groups: GroupCells[]): string[] {
  const marked = groups
    .map(({ name, cells }) => ({ name, count: findMarkedAnswers(cells).length }))
    .filter(({ count }) => count > 0)
    .map(({ name, count }) => `${count} of ${name}`);
  const items = new Map(plan.items.map((item) => [item.id, item]));
  const outdated = groups
    .flatMap(({ cells }) => cells)
    .filter((row) => {
      const item = items.get(row.id);
      return item !== undefined && isOutdated(graderVersionOf(row), item);
    });

  return known([
    marked.length > 0
      ? `The graders cannot tell whether some answers are right, and give no credit for what is in doubt: ${shortListOf(marked)}. See "Answers to review".`
      : null,
    outdated.length > 0
      ? `${counted(outdated.length, 'answer')} had an older version of the graders, which has since been corrected. "assay regrade" grades them again at no cost.`
      : null,
  ]);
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
