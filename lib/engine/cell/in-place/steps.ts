/** An attempt whose work is checked where it was done: one session of the agent for each step, in one container. */
import { hostname } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../../../base/input-error.js';
import { shortListOf } from '../../../base/wording.js';
import type { InPlaceGrading, StepCheck, WorkStep } from '../../../domain/in-place.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { joinResults } from '../../../runtime/agents/joined.js';
import type { AgentResult } from '../../../runtime/agents/runner.js';
import { homeSkillsOf } from '../../../runtime/agents/setups.js';
import type { AgentContext } from '../open-run.js';
import { withWorkplace } from './workplace.js';

const OTHER_PROCESSES = 'for path in /proc/[0-9]*; do [ "$path" = /proc/$$ ] || echo "$path"; done';
const TIMED_OUT = 'The agent was ended at its time limit, and is graded on what it had done.';

export interface Work extends AgentResult {
  checks: StepCheck[];
  notes: string[];
  /** Images that were kept for checks which then gave a result. The caller removes them once the work is stored. */
  spareImages: string[];
}

export interface StepsJob {
  context: AgentContext;
  sandbox: Sandbox;
  grading: InPlaceGrading;
  appliesSolution: boolean;
  converse(step: WorkStep): Promise<AgentResult>;
  /** Is given the work before its last check, so that it outlives a worker which dies in that check. */
  onDone?: (work: Work) => Promise<void>;
}

async function processesIn(sandbox: Sandbox): Promise<string[]> {
  const { stdout } = await sandbox.run({ argv: ['sh', '-c', OTHER_PROCESSES], user: 'root' });
  return stdout.split('\n');
}

async function giveSkills({ context: { arm, agent }, sandbox }: StepsJob, from: string | undefined) {
  const folder = arm.native && homeSkillsOf(agent.kind);
  if (from === undefined || !folder) return;

  const argv = ['sh', '-c', 'mkdir -p "$1" && cp -R "$0"/. "$1"', from, join(sandbox.inside.home, folder)];
  const { exitCode, stderr } = await sandbox.run({ argv });
  if (exitCode !== 0) throw new InputError(`The task's skills could not be copied from ${from}. ${stderr}`);
}

/** Makes a step ready, and for the `solution` agent does it. It gives notes for the reader. */
function begin(job: StepsJob, step: WorkStep, index: number): Promise<string[]> {
  const { context, sandbox, grading, appliesSolution } = job;

  return withWorkplace(context, sandbox, step.agentHosts, async (workplace) => {
    await grading.prepare(context.item, index, workplace);
    if (index > 0) await sandbox.laidSetup?.layAgain();
    await giveSkills(job, step.skills);

    const covered = index === 0 ? (sandbox.laidSetup?.covered ?? []) : [];
    const notes =
      covered.length > 0
        ? [`The agent had the set-up's ${shortListOf(covered)} in place of the task's own.`]
        : [];
    return appliesSolution ? [...notes, ...(await grading.solve(context.item, index, workplace))] : notes;
  });
}

function withSession(work: Work | undefined, session: AgentResult, notes: string[]): Work {
  const isTimedOut = session.outcome === 'timeout';
  const ended: AgentResult = isTimedOut
    ? { ...session, outcome: 'ok', observation: { ...session.observation, error: null } }
    : session;

  return {
    ...(work ? joinResults(work, ended) : ended),
    checks: work?.checks ?? [],
    notes: [...(work?.notes ?? []), ...notes, ...(isTimedOut ? [TIMED_OUT] : [])],
    spareImages: work?.spareImages ?? [],
  };
}

/** The files are kept first, since a check may change them before it fails. */
async function withCheck(
  job: StepsJob,
  work: Work,
  step: WorkStep,
  known: string[],
  isLast: boolean,
): Promise<Work> {
  const { context, sandbox, grading } = job;
  // The set-up is no part of the work, and a check may count files. A container that is gone fails the check below.
  await sandbox.laidSetup?.withdraw().catch(() => undefined);
  const leftProcesses = (await processesIn(sandbox)).some((path) => !known.includes(path));
  const kept = (await sandbox.saveImage?.().catch(() => null)) ?? null;
  const unchecked = (fault: string) => ({
    ...work,
    checks: [...work.checks, { kept, host: hostname(), fault, leftProcesses }],
  });

  if (isLast) await job.onDone?.(unchecked('Its worker stopped before the check had ended.'));
  try {
    const result = await withWorkplace(context, sandbox, step.checkHosts, (workplace) =>
      grading.check(context.item, work.checks.length, workplace),
    );
    const spareImages = kept === null ? work.spareImages : [...work.spareImages, kept];
    return { ...work, checks: [...work.checks, { result }], spareImages };
  } catch (error) {
    return unchecked(messageOf(error));
  }
}

/** A check that fails does not end the attempt, since it can be tried again and the later steps could not. */
export async function runSteps(job: StepsJob): Promise<Work> {
  const { context, sandbox, grading } = job;
  const steps = grading.steps(context.item);
  await withWorkplace(context, sandbox, steps[0]?.agentHosts ?? [], (workplace) =>
    grading.awaitReady(context.item, workplace),
  );

  const known = await processesIn(sandbox);
  let work: Work | undefined;

  for (const [index, step] of steps.entries()) {
    let notes: string[];
    try {
      notes = await begin(job, step, index);
    } catch (error) {
      if (!work || !(error instanceof InputError)) throw error;
      // An earlier step's work may be what keeps this one from beginning.
      return { ...work, notes: [...work.notes, error.message] };
    }

    work = withSession(work, await job.converse(step), notes);
    if (work.outcome !== 'ok') return work;

    work = await withCheck(job, work, step, known, index === steps.length - 1);
    const check = work.checks.at(-1);
    if (check && 'result' in check && check.result.endsWork) return work;
  }

  if (!work) throw new Error(`The item "${context.item.id}" has no step.`);
  return work;
}
