import * as z from 'zod';
import { messageOf } from '../../base/input-error.js';
import type { Attempt } from '../../domain/attempt.js';
import { observedSchema } from '../../domain/behaviour.js';
import { gradeSchema, UNGRADED, type GradingContext, type Submission } from '../../domain/grading.js';
import { retrievesOnly } from '../../runtime/agents/agents.js';
import type { GatewayFault } from '../../runtime/gateway/contract.js';
import { openSandbox } from '../../runtime/sandbox/sandbox.js';
import type { Finding } from '../../sources/behaviours/steps.js';
import { graderFor } from '../../sources/table.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { getJson } from '../../storage/store/store.js';
import { judgesBehaviours, observeCell } from './behaviours.js';
import { settleChecks } from './in-place/recheck.js';
import { openJudging, type JudgedCell } from './judging.js';
import type { Cell } from './open-run.js';
import { workspaceOptions } from './workspace.js';

const gradedSchema = z.object({
  schema_version: z.literal(1),
  grade: gradeSchema,
  observed: observedSchema.optional(),
  /** Set when the fault is the grader's. */
  error: z.string().nullable(),
  judgeModelServed: z.string().nullable(),
  /** The cap refused the judge. */
  halted: z.boolean(),
  /** The judge's provider charged more than the plan's price, which stops the run. */
  overcharged: z.string().nullable().default(null),
  /** Why the judge could not be asked. */
  judgeFault: z.object({ kind: z.string(), message: z.string() }).nullable().default(null),
});
export type Graded = z.infer<typeof gradedSchema>;

/** The parts of a cell that grading needs. An imported answer has these, though it has no planned arm or agent. */
type GradedCell = JudgedCell & Pick<Cell, 'item' | 'storage'>;

function asksJudge({ plan, item }: GradedCell): boolean {
  return plan.judge !== null && graderFor(item).judging(item) !== 'never';
}

/** Whether grading neither asks a judge nor starts a program. */
export function gradesAtOnce(cell: GradedCell): boolean {
  return !graderFor(cell.item).runsProgram?.(cell.item) && !asksJudge(cell) && !judgesBehaviours(cell);
}

/** Grades a submission. Unless `given` names a judge, the plan's is asked, and its calls are charged to the attempt. */
export async function gradeSubmission(
  cell: GradedCell,
  attempt: number,
  submission: Submission,
  given: Partial<GradingContext> = {},
): Promise<Graded> {
  const { item, signal } = cell;
  const judging = 'judge' in given || !asksJudge(cell) ? null : await openJudging(cell, attempt);
  const context = {
    judge: judging?.judge ?? null,
    setFile: cell.plan.source.file,
    programFolder: (tree: string) => treeFolder(cell.storage, tree),
    signal,
    ...given,
  };

  const result = await graderFor(item)
    .grade(submission, context)
    .then(
      (grade) => ({ grade: { ...grade, grader_version: graderFor(item).version }, error: null }),
      (error: unknown) => ({ grade: UNGRADED, error: messageOf(error) }),
    );
  const { modelServed = null, fault = null } = (await judging?.close()) ?? {};
  signal.throwIfAborted();

  return { schema_version: 1, ...result, judgeModelServed: modelServed, ...faultFields(fault) };
}

export function faultFields(
  fault: GatewayFault | null,
): Pick<Graded, 'halted' | 'overcharged' | 'judgeFault'> {
  return {
    halted: fault?.kind === 'cap',
    overcharged: fault?.kind === 'price' ? fault.message : null,
    judgeFault: fault?.kind === 'cap' ? null : fault,
  };
}

/** Observes an answered attempt's behaviours, with the plan's judge if one of them needs it. */
export async function observeWithJudge(cell: Cell, attempt: Attempt, kept?: Record<string, Finding>) {
  const judging = judgesBehaviours(cell) ? await openJudging(cell, attempt.attempt) : null;
  const observing = observeCell(cell, 'ok', attempt, judging?.judge, kept);
  await Promise.allSettled([observing]);

  const { modelServed = null, fault = null } = (await judging?.close()) ?? {};
  return { observed: await observing, modelServed, fault };
}

async function observeAndGrade(cell: Cell, attempt: Attempt): Promise<Graded> {
  const { observed, modelServed, fault } = await observeWithJudge(cell, attempt);
  const graded = await gradeAttempt(cell, attempt, observed);
  const judgeModelServed = graded.judgeModelServed ?? modelServed;
  return { ...graded, observed, judgeModelServed, ...(fault && faultFields(fault)) };
}

/**
 * What a fault of the judge means for the run, or null if it can go on. Agents must not be paid for answers that
 * nothing can score, but a second opinion can wait for a resume.
 */
export function judgeTrouble({ grade, overcharged, judgeFault }: Graded) {
  if (overcharged) return { stop: 'auth' as const, message: overcharged };
  if (!judgeFault || grade.score !== null) return null;

  const { kind, message } = judgeFault;
  return {
    stop: kind === 'auth' || kind === 'quota' ? kind : null,
    message: `The judge could not be asked. ${message}`,
  } as const;
}

/** Grades an answered attempt. */
export function gradeAttempt(
  cell: Cell,
  attempt: Attempt,
  given: Partial<GradingContext> = {},
): Promise<Graded> {
  const patch = attempt.patch === null ? null : Buffer.from(attempt.patch, 'base64');
  const { inPlace } = graderFor(cell.item);
  const submission = {
    item: cell.item,
    answer: attempt.answer ?? '',
    patch,
    transcript: attempt.transcript,
    isRetrieval: retrievesOnly(cell.agent),
    stepResults: inPlace && (async () => settleChecks(cell, await inPlace(), attempt.checks ?? [])),
  };

  return gradeSubmission(cell, attempt.attempt, submission, {
    workspace: {
      open: async (options = {}) => openSandbox(await workspaceOptions(cell, options)),
      tree: (id) => treeFolder(cell.storage, id),
    },
    ...given,
  });
}

export function storedGrade({ run, id }: Cell, name: string): Promise<Graded | null> {
  return getJson(run.store, run.cellKey(id, name), gradedSchema);
}

/** Reloads the plan, because a regrade may have changed its keys or judge since the worker cached it. */
async function withLatestPlan(cell: Cell): Promise<Cell> {
  const plan = await cell.run.latestPlan();
  if (plan === cell.plan) return cell;
  return { ...cell, plan, item: plan.items.find(({ id }) => id === cell.item.id) ?? cell.item };
}

/** Grades an attempt once for each workflow run, and gives the stored grade's name; null when there is no answer. */
export async function gradeOnce(opened: Cell, number: number, workflowRun: string): Promise<string | null> {
  const cell = await withLatestPlan(opened);
  const attempt = await cell.run.attempt(cell.id, number);
  if (attempt?.outcome !== 'ok') return null;

  const name = `grade-${number}-${workflowRun}.json`;
  const key = cell.run.cellKey(cell.id, name);
  const grade = async () => {
    await cell.run.store.create(key, JSON.stringify(await observeAndGrade(cell, attempt)));
  };

  // Only a judge costs money, so only then is a claim needed to keep two workers from both grading.
  if (cell.plan.judge) await cell.claims.once(key, () => storedGrade(cell, name), grade, cell.signal);
  else await grade();
  return name;
}
