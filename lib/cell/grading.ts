import * as z from 'zod';
import { retrievesOnly } from '../agents/agents.js';
import { gradeSchema, UNGRADED, type GradingContext, type Submission } from '../grading/contract.js';
import { graderFor } from '../grading/graders.js';
import { createJudge } from '../judge/judge.js';
import { messageOf } from '../spec/input-error.js';
import type { Attempt } from '../store/attempt.js';
import { getJson } from '../store/store.js';
import { treeFolder } from '../store/trees.js';
import { gatewayFor } from './gateway.js';
import type { Cell } from './open-run.js';
import { openWorkspace } from './workspace.js';

const gradedSchema = z.object({
  schema_version: z.literal(1),
  grade: gradeSchema,
  /** Set when the fault is the grader's. */
  error: z.string().nullable(),
  judgeModelServed: z.string().nullable(),
  /** The cap refused the judge. */
  halted: z.boolean(),
});
export type Graded = z.infer<typeof gradedSchema>;

/** What grading needs of a cell. An answer made elsewhere has this much, though it has no arm or agent. */
type GradedCell = Pick<Cell, 'plan' | 'bank' | 'id' | 'item' | 'signal'>;

/** Whether grading neither asks a judge nor runs a task's checks. */
export function gradesAtOnce({ plan, item }: GradedCell): boolean {
  return item.produces === 'answer' && (!plan.judge || graderFor(item).judging(item) === 'never');
}

async function openJudge(cell: GradedCell, attempt: number) {
  const { judge, models } = cell.plan;
  const model = judge && models[judge.model];
  if (!judge || !model || graderFor(cell.item).judging(cell.item) === 'never') return null;

  const gateway = await gatewayFor(cell, model.name, { spender: { attempt, purpose: 'judge' } });
  return { gateway, judge: createJudge({ model, samples: judge.samples, gateway, signal: cell.signal }) };
}

/** Grades a submission. Unless `given` names a judge, the plan's is asked, and its calls are charged to the attempt. */
export async function gradeSubmission(
  cell: GradedCell,
  attempt: number,
  submission: Submission,
  given: Partial<GradingContext> = {},
): Promise<Graded> {
  const { item, signal } = cell;
  const judging = 'judge' in given ? null : await openJudge(cell, attempt);
  const context = { judge: judging?.judge ?? null, setFile: cell.plan.source.file, signal, ...given };

  const result = await graderFor(item)
    .grade(submission, context)
    .then(
      (grade) => ({ grade, error: null }),
      (error: unknown) => ({ grade: UNGRADED, error: messageOf(error) }),
    );
  await judging?.gateway.close();
  signal.throwIfAborted();

  const halted = judging?.gateway.fault()?.kind === 'cap';
  return { schema_version: 1, ...result, judgeModelServed: judging?.judge.modelServed() ?? null, halted };
}

/** Grades an answered attempt. */
export function gradeAttempt(cell: Cell, attempt: Attempt): Promise<Graded> {
  const patch = attempt.patch === null ? null : Buffer.from(attempt.patch, 'base64');
  const submission = {
    item: cell.item,
    answer: attempt.answer ?? '',
    patch,
    transcript: attempt.transcript,
    isRetrieval: retrievesOnly(cell.agent),
  };

  return gradeSubmission(cell, attempt.attempt, submission, {
    workspace: {
      open: (options) => openWorkspace(cell, options),
      tree: (id) => treeFolder(cell.storage, id),
    },
  });
}

export function storedGrade({ run, id }: Cell, name: string): Promise<Graded | null> {
  return getJson(run.store, run.cellKey(id, name), gradedSchema);
}

/** A worker holds a plan in memory, and a regrade may have mended its keys or changed its judge since. */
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
    await cell.run.store.create(key, JSON.stringify(await gradeAttempt(cell, attempt)));
  };

  // Only a judge costs money, and so needs a claim.
  if (cell.plan.judge) await cell.claims.once(key, () => storedGrade(cell, name), grade, cell.signal);
  else await grade();
  return name;
}
