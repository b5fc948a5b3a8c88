import type { Attempt } from '../../domain/attempt.js';
import { awaitsJudge } from '../../domain/behaviour.js';
import { NO_BASELINE, type CellSteps } from '../../domain/cell-steps.js';
import { outcomeOfDisturbance } from '../../domain/disturbance.js';
import { toUsd } from '../../domain/money.js';
import { classOf, type Outcome } from '../../domain/outcome.js';
import { groupOf } from '../../domain/pairs.js';
import { makeRow, observationSchema, type Row } from '../../domain/row.js';
import { toolUseIn } from '../../domain/tool-use.js';
import { attemptsOf } from './attempts.js';
import { observeCell } from './behaviours.js';
import { storedGrade, type Graded } from './grading.js';
import type { Cell } from './open-run.js';
import { tokensOf } from './tokens.js';

export type OutcomeFields = Partial<Row> & { outcome: Outcome };

/** The outcome and fields that a grade gives to an answered attempt. */
export function gradedFields({ grade, error, judgeModelServed, halted }: Graded): OutcomeFields {
  const fields = { ...grade, judge_model_served: judgeModelServed };

  if (error !== null) return { ...fields, outcome: 'grader_error', error };
  if (grade.contamination) return { ...fields, outcome: 'contaminated', error: grade.contamination };
  if (halted && grade.score === null)
    return { ...fields, outcome: 'halted', error: 'The cap left no money for the judge.' };
  return { ...fields, outcome: 'ok', error: null };
}

async function endingOf(cell: Cell, attempt: Attempt | undefined, steps: CellSteps): Promise<OutcomeFields> {
  if (steps.fault) return { outcome: steps.fault.outcome, error: steps.fault.message };
  if (!attempt || attempt.outcome === 'interrupted') throw new Error(`${cell.id} has no finished attempt.`);

  const graded = steps.grade ? await storedGrade(cell, steps.grade) : null;
  const fields: OutcomeFields = graded
    ? { ...gradedFields(graded), ...graded.observed }
    : { outcome: attempt.outcome };

  const { disturbance } = attempt;
  const fallsShort = fields.outcome === 'ok' ? (fields.score ?? 1) < 1 : classOf(fields.outcome) === 'failed';
  if (!disturbance || !fallsShort) return fields;

  const error = `${disturbance.reason} That may be why the agent's work falls short, so it is not scored.`;
  return { outcome: outcomeOfDisturbance(disturbance), error };
}

async function buildRow(cell: Cell, steps: CellSteps, workflowRun: string): Promise<Row> {
  const { plan, identity, run } = cell;
  const attempts = (await attemptsOf(cell)).slice(0, steps.attempt);
  const attempt = steps.attempt === undefined ? undefined : attempts.at(-1);
  const seen = observationSchema.parse(attempt ?? {});

  // The cost is unknown if the agent's calls bypassed the gateway, or if a call reported no usage.
  const costOf = ({ attempt: number }: Attempt) => toUsd(run.ledger.costOf(cell.id, number));
  const isCostKnown = seen.token_source === 'gateway' && seen.usage !== null;

  const toolUse = toolUseIn(attempt?.transcript ?? []);
  const {
    behaviours,
    behaviour_notes: notes,
    skills_used: skills,
    ...ending
  } = await endingOf(cell, attempt, steps);
  const observed =
    ending.outcome === 'ok' && behaviours
      ? { behaviours, behaviour_notes: notes, skills_used: skills }
      : await observeCell(cell, ending.outcome, attempt);

  return makeRow(plan, identity, ending.outcome, {
    ...seen,
    ...tokensOf(seen, steps.floor ?? NO_BASELINE),
    attempts: attempts.map((each) => ({
      attempt: each.attempt,
      outcome: each.outcome,
      error: each.error,
      wall_s: each.wall_s,
      cost_usd: costOf(each),
    })),
    ...(toolUse.length > 0 && { tool_use: toolUse }),
    enforcement: groupOf(plan, identity)?.enforcement,
    cost_usd: attempt && isCostKnown ? costOf(attempt) : null,
    workflow_run: workflowRun,
    ...ending,
    ...observed,
    ...(awaitsJudge(observed) && { judge_pending: true }),
    ...(attempt?.notes.length ? { notes: [...attempt.notes, ...(ending.notes ?? [])] } : {}),
  });
}

/** Writes the cell's row, once for each workflow run, and gives it. A fault never replaces an answer. */
export async function writeRow(cell: Cell, steps: CellSteps, workflowRun: string): Promise<Row> {
  const [current] = await Promise.all([cell.run.rows.of(cell.id), cell.run.ledger.refresh()]);
  if (current?.workflow_run === workflowRun) return current;

  const row = await buildRow(cell, steps, workflowRun);
  const losesScore = row.score === null && row.outcome !== 'contaminated' && current?.score !== null;
  const isFault = steps.fault !== undefined || row.outcome === 'grader_error' || losesScore;
  if (isFault && current && classOf(current.outcome) === 'answered') return row;

  await cell.run.rows.add(row);
  cell.views.touch();
  return row;
}
