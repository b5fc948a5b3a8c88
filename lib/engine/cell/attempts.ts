import { gzipSync } from 'node:zlib';
import { messageOf } from '../../base/input-error.js';
import { attemptSchema, type Attempt, type HeldAttempt } from '../../domain/attempt.js';
import { behavioursOf, needsPatch } from '../../domain/behaviour.js';
import { outcomeOfDisturbance } from '../../domain/disturbance.js';
import { classOf, isRedoneOnResume } from '../../domain/outcome.js';
import { environmentOf } from '../../domain/plan.js';
import { removeImage } from '../../runtime/sandbox/container/engine.js';
import { execute, type AttemptResult } from './execute.js';
import { holdAttempt, holdingFolder, recoverAttempt, saveAttempt } from './held-attempt.js';
import type { Work } from './in-place/steps.js';
import type { Cell } from './open-run.js';

/** The workflow run that asks for the cell's attempt. */
export interface AttemptRequest {
  workflowRun: string;
  /** The user asked for the cell again, by a retry or a reset. */
  isRetry: boolean;
}

/** Every attempt of a cell that has ended, oldest first. */
export async function attemptsOf({ run, id }: Pick<Cell, 'run' | 'id'>): Promise<Attempt[]> {
  const attempts: Attempt[] = [];

  for (let found = await run.attempt(id, 1); found; found = await run.attempt(id, attempts.length + 1)) {
    attempts.push(found);
  }
  return attempts;
}

/** Whether the latest attempt does not settle the cell, so that the agent must run again. */
async function needsAnother(
  cell: Cell,
  last: Attempt,
  attempts: Attempt[],
  asker: AttemptRequest,
): Promise<boolean> {
  if (last.outcome === 'interrupted') return true;

  const failures = attempts.filter(
    ({ outcome }) => outcome !== 'interrupted' && classOf(outcome) === 'failed',
  );
  if (classOf(last.outcome) === 'failed' && failures.length < cell.arm.maxAttempts) return true;

  if (last.workflow_run === asker.workflowRun) return false;
  if (isRedoneOnResume(last.outcome)) return true;
  if (!asker.isRetry && !last.disturbance) return false;

  const row = await cell.run.rows.of(cell.id);
  const isInRow = row?.attempts.at(-1)?.attempt === last.attempt;
  if (isInRow && last.disturbance && row.outcome === outcomeOfDisturbance(last.disturbance)) return true;

  // An answered cell is graded again but not run again, so that retrying cannot be used to improve a score.
  return asker.isRetry && isInRow && (last.outcome !== 'ok' || row.outcome === 'contaminated');
}

function interrupted(number: number, error: string): Attempt {
  return attemptSchema.parse({ schema_version: 1, attempt: number, outcome: 'interrupted', error });
}

function heldAttempt(number: number, result: AttemptResult, asker: AttemptRequest): HeldAttempt {
  const attempt: Attempt = {
    schema_version: 1,
    attempt: number,
    outcome: result.outcome,
    ...result.observation,
    stop: result.stop,
    stop_reason: result.stopReason ?? null,
    rate_limited: result.rateLimited,
    disturbance: result.disturbance,
    transcript: result.transcript,
    patch: result.patch?.toString('base64') ?? null,
    checks: result.checks,
    notes: result.notes ?? [],
    workflow_run: asker.workflowRun,
  };
  return { schema_version: 1, attempt, folder: result.folder };
}

async function removeImages({ plan, subject }: Cell, names: string[] = []): Promise<void> {
  const engine = environmentOf(plan, subject)?.image?.engine;
  if (engine) for (const name of names) await removeImage(engine, name);
}

async function makeAttempt(cell: Cell, earlier: Attempt[], asker: AttemptRequest): Promise<void> {
  const { run, id, item } = cell;
  const number = earlier.length + 1;
  const takesPatch = item.produces === 'patch' || behavioursOf(cell.plan, item).some(needsPatch);
  const job = {
    prompt: cell.subject.preamble + item.prompt,
    produces: item.produces,
    spender: { attempt: number, purpose: 'agent' as const },
    earlier: earlier.filter(({ outcome }) => outcome !== 'interrupted'),
    keepAt: takesPatch ? await holdingFolder(cell, number) : undefined,
    onWorkDone: (work: Work) =>
      holdAttempt(cell, heldAttempt(number, { ...work, folder: null, rateLimited: false }, asker)),
    async guard() {
      if (await run.attempt(id, number)) throw new Error(`Attempt ${number} of ${id} has been superseded.`);
    },
  };

  const result = await execute(cell, job).catch(async (error: unknown) => {
    const reason = cell.signal.aborted ? 'The run was stopped during this attempt.' : messageOf(error);
    await run.endAttempt(id, interrupted(number, reason));
    throw error;
  });

  const { observation, raw } = result;
  await saveAttempt(cell, heldAttempt(number, result, asker));
  await removeImages(cell, result.spareImages);

  if (raw && raw.trim() !== observation.answer) {
    // The raw output is only for diagnosis, so a failure to store it must not void the answer.
    await run.store.put(run.cellKey(id, `stdout-${number}.gz`), gzipSync(raw)).catch(() => undefined);
  }
}

/**
 * Gives the cell's finished attempt. Temporal may run an activity more than once, and an agent keeps running after a
 * missed heartbeat. So this returns a stored attempt, waits for one in progress, or claims and runs the next.
 */
export async function obtainAttempt(cell: Cell, asker: AttemptRequest): Promise<Attempt> {
  const { run, id, claims, signal } = cell;

  for (;;) {
    const attempts = await attemptsOf(cell);
    const last = attempts.at(-1);
    if (last && !(await needsAnother(cell, last, attempts, asker))) return last;
    signal.throwIfAborted();

    const number = attempts.length + 1;
    const hasEnded = async () => (await run.attempt(id, number)) !== null;
    const claim = run.cellKey(id, `claim-${number}.json`);

    // If the claim's holder failed or died, store what its agent finished, or else mark the attempt interrupted. The
    // gateway then refuses it, should it come back.
    if (!(await claims.takeOrJoin(claim, () => makeAttempt(cell, attempts, asker), hasEnded, signal))) {
      if (await hasEnded()) continue;
      await recoverAttempt(cell, number);
      await run.endAttempt(id, interrupted(number, 'Its worker died or went silent.'));
    }
  }
}
