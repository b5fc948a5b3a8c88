import { gzipSync } from 'node:zlib';
import { messageOf } from '../../base/input-error.js';
import { attemptSchema, type Attempt } from '../../domain/attempt.js';
import { classOf, isRedoneOnResume } from '../../domain/outcome.js';
import { execute } from './execute.js';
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
  if (!asker.isRetry) return false;

  // An answered cell is graded again but not run again, so that retrying cannot be used to improve a score.
  const row = await cell.run.rows.of(cell.id);
  const isInRow = row?.attempts.at(-1)?.attempt === last.attempt;
  return isInRow && (last.outcome !== 'ok' || row.outcome === 'contaminated');
}

function interrupted(number: number, error: string): Attempt {
  return attemptSchema.parse({ schema_version: 1, attempt: number, outcome: 'interrupted', error });
}

async function saveFinished({ run, id, unsaved }: Cell): Promise<void> {
  const attempt = unsaved.get(id);
  if (!attempt) return;

  await run.endAttempt(id, attempt);
  unsaved.delete(id);
}

async function makeAttempt(cell: Cell, number: number, asker: AttemptRequest): Promise<void> {
  const { run, id, item } = cell;
  const job = {
    prompt: cell.subject.preamble + item.prompt,
    produces: item.produces,
    spender: { attempt: number, purpose: 'agent' as const },
    async guard() {
      if (await run.attempt(id, number)) throw new Error(`Attempt ${number} of ${id} has been superseded.`);
    },
  };

  const { outcome, stop, stopReason, observation, transcript, raw, patch, rateLimited } = await execute(
    cell,
    job,
  ).catch(async (error: unknown) => {
    const reason = cell.signal.aborted ? 'The run was stopped during this attempt.' : messageOf(error);
    await run.endAttempt(id, interrupted(number, reason));
    throw error;
  });

  cell.unsaved.set(id, {
    schema_version: 1,
    attempt: number,
    ...{ outcome, stop, transcript, ...observation },
    stop_reason: stopReason ?? null,
    patch: patch?.toString('base64') ?? null,
    rate_limited: rateLimited,
    workflow_run: asker.workflowRun,
  });
  await saveFinished(cell);

  if (raw && raw.trim() !== observation.answer)
    await run.store.put(run.cellKey(id, `stdout-${number}.gz`), gzipSync(raw));
}

/**
 * Gives the cell's finished attempt. Temporal may run an activity more than once, and an agent keeps running after a
 * missed heartbeat. So this returns a stored attempt, waits for one in progress, or claims and runs the next.
 */
export async function obtainAttempt(cell: Cell, asker: AttemptRequest): Promise<Attempt> {
  const { run, id, claims, signal } = cell;

  for (;;) {
    await saveFinished(cell);
    const attempts = await attemptsOf(cell);
    const last = attempts.at(-1);
    if (last && !(await needsAnother(cell, last, attempts, asker))) return last;
    signal.throwIfAborted();

    const number = attempts.length + 1;
    const hasEnded = async () => (await run.attempt(id, number)) !== null;
    const claim = run.cellKey(id, `claim-${number}.json`);

    // If the claim's holder died, mark its attempt interrupted. The gateway then refuses it, should it come back.
    if (!(await claims.takeOrJoin(claim, () => makeAttempt(cell, number, asker), hasEnded, signal))) {
      await saveFinished(cell);
      await run.endAttempt(id, interrupted(number, 'Its worker died or went silent.'));
    }
  }
}
