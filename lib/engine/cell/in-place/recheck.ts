import { hostname } from 'node:os';
import { InputError } from '../../../base/input-error.js';
import type { InPlaceGrading, StepCheck, StepResult } from '../../../domain/in-place.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { withSandbox } from '../../../runtime/sandbox/sandbox.js';
import { workspaceOptions } from '../workspace.js';
import { withWorkplace, type CheckContext } from './workplace.js';

/** Runs one step's check in a new container: of the kept image, or else of the item's own with no work done. */
export async function checkAfresh(
  context: CheckContext,
  grading: InPlaceGrading,
  step: number,
  kept?: string,
): Promise<StepResult> {
  const { item } = context;
  const { agentHosts = [], checkHosts = [] } = grading.steps(item)[step] ?? {};
  const options = await workspaceOptions(context, { network: 'gateway', snapshot: null });
  const image = options.image && { ...options.image, id: kept ?? options.image.id };

  return withSandbox({ ...options, image }, async (sandbox: Sandbox) => {
    await withWorkplace(context, sandbox, agentHosts, async (workplace) => {
      await grading.awaitReady(item, workplace);
      if (kept === undefined) await grading.prepare(item, step, workplace);
    });
    return withWorkplace(context, sandbox, checkHosts, (workplace) => grading.check(item, step, workplace));
  });
}

async function resultOf(context: CheckContext, grading: InPlaceGrading, check: StepCheck, step: number) {
  if ('result' in check) return check.result;

  const { kept, host, fault, leftProcesses } = check;
  if (kept === null)
    throw new Error(`${fault}\nThe container's files could not be kept, so it cannot be tried again.`);

  const result = await checkAfresh(context, grading, step, kept).catch((error: unknown) => {
    if (!(error instanceof InputError) || host === hostname()) throw error;
    throw new Error(`${fault}\nThe container's files are kept on ${host}. Resume with a worker there.`);
  });
  if (result.score >= 1 || !leftProcesses) return result;

  throw new Error(
    `${fault}\nOn the container's kept files the check gives ${result.score}. That is not scored, since it may need the processes that the agent left running.`,
  );
}

/** The results of an attempt's steps, up to the one that ends the work. A check that has none is tried again. */
export async function settleChecks(context: CheckContext, grading: InPlaceGrading, checks: StepCheck[]) {
  const results: StepResult[] = [];

  for (const [step, check] of checks.entries()) {
    const result = await resultOf(context, grading, check, step);
    results.push(result);
    if (result.endsWork) break;
  }
  return results;
}
