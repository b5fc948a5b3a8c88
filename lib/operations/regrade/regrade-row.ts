import * as z from 'zod';
import type { Attempt } from '../../domain/attempt.js';
import { observedSchema } from '../../domain/behaviour.js';
import { gradeSchema, type Judge } from '../../domain/grading.js';
import type { Item } from '../../domain/item.js';
import { graderVersionOf, rowSchema, type Row } from '../../domain/row.js';
import { gradeAttempt, gradeSubmission, type Graded } from '../../engine/cell/grading.js';
import { openCell, type OpenRun } from '../../engine/cell/open-run.js';
import { gradedFields } from '../../engine/cell/rows.js';
import { retrievesOnly } from '../../runtime/agents/agents.js';
import { BY_BEHAVIOURS } from '../../sources/behaviours/grader.js';
import { graderFor, isOutdated, sourceOf } from '../../sources/table.js';

/** A stored answer, with its item as it was graded and as it is now. */
export interface StoredAnswer {
  row: Row;
  was: Item;
  item: Item;
  /** Null for an answer made elsewhere. */
  attempt: Attempt | null;
}

/** Whether the cap refused the judge, or its provider charged more than the plan's price. */
export type JudgeLimits = Partial<Pick<Graded, 'halted' | 'overcharged' | 'judgeFault'>>;

/** The attempt that a row was made from. Null when it has none, as for an answer made elsewhere. */
export async function lastAttempt({ run }: OpenRun, row: Row): Promise<Attempt | null> {
  const number = row.attempts.at(-1)?.attempt;
  return number === undefined ? null : run.attempt(row.cell, number);
}

/** Null for a cell that gave no answer to grade. */
export function storedAnswer(
  open: OpenRun,
  row: Row,
  was: Item,
  attempt: Attempt | null,
): StoredAnswer | null {
  const hasAnswer = sourceOf(open.plan).traits.answeredElsewhere
    ? row.outcome !== 'no_result' && row.outcome !== 'api_error'
    : attempt?.outcome === 'ok';

  return hasAnswer ? { row, was, item: open.items.get(row.id) ?? was, attempt } : null;
}

function withGrade(row: Row, graded: Graded): Row {
  const ungraded = Object.entries(row).filter(([field]) => !(field in gradeSchema.shape));
  return rowSchema.parse({ ...Object.fromEntries(ungraded), ...gradedFields(graded) });
}

/** A judge that replays the stored verdicts, so that fixing a matcher does not discard verdicts that were paid for. */
function replayingJudge({ row, was, item }: StoredAnswer): Judge {
  const stored = graderFor(item).asksJudgeAlike?.(was, item)
    ? z.array(z.unknown()).safeParse(row.judge_verdicts).data
    : undefined;
  const verdicts = [...(stored ?? [])];

  return {
    samples: Math.max(1, verdicts.length),
    ask: (_prompt, schema) => Promise.resolve(schema.safeParse(verdicts.shift()).data ?? null),
  };
}

function gradeText(
  open: OpenRun,
  { row, item, attempt }: StoredAnswer,
  signal: AbortSignal,
  judge?: Judge | null,
) {
  const submission = { item, answer: row.answer ?? '', patch: null, transcript: [] };
  const cell = { ...open, id: row.cell, item, signal };
  return gradeSubmission(cell, attempt?.attempt ?? 1, submission, {
    ...observedSchema.parse(row),
    ...(judge !== undefined && { judge }),
  });
}

/** Grades an answer again with no spend, where its key or its grader may have changed. */
export async function withoutSpending(
  open: OpenRun,
  answer: StoredAnswer,
  signal: AbortSignal,
): Promise<Row> {
  const { row, item, attempt } = answer;
  const hasKeys = sourceOf(open.plan).reloadKeys !== undefined || item.grader === BY_BEHAVIOURS;
  if (!hasKeys && !isOutdated(graderVersionOf(row), item)) return row;

  const judge = open.plan.judge !== null || row.judge_score !== null ? replayingJudge(answer) : null;
  const graded =
    attempt && !hasKeys
      ? await gradeAttempt(openCell(open, row.cell, signal), attempt, { judge })
      : await gradeText(open, answer, signal, judge);

  const grade = graderFor(item).reuseVerdicts?.(graded.grade, row) ?? graded.grade;
  const judgeModelServed = grade.judge_score === null ? null : row.judge_model_served;
  return withGrade(row, { ...graded, grade, judgeModelServed, halted: row.outcome === 'halted' });
}

export function isJudged({ plan }: OpenRun, { row, item }: StoredAnswer): boolean {
  const agent = plan.agents[row.agent];
  return graderFor(item).judging(item, agent && retrievesOnly(agent)) !== 'never';
}

/** Grades an answer afresh with the plan's judge, under the run's cap. */
export async function withJudge(open: OpenRun, answer: StoredAnswer, signal: AbortSignal) {
  const { row, attempt } = answer;
  const graded = attempt
    ? await gradeAttempt(openCell(open, row.cell, signal), attempt)
    : await gradeText(open, answer, signal);

  const { halted, overcharged, judgeFault } = graded;
  return { row: withGrade(row, graded), halted, overcharged, judgeFault };
}
