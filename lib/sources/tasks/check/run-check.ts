import type { Change } from '../../../runtime/sandbox/patch-changes.js';
import { checkIn, type CheckResult, type MatchedCheck } from './check-in.js';
import type { CheckContext } from './command.js';
import { undisturbed } from './undisturbed.js';
import { inFreshSandbox } from './workspace.js';

export type { CheckResult, MatchedCheck };

/** Runs a check on some changes to the task's files, in a sandbox of its own. */
export function runCheck(check: MatchedCheck, changes: Change[], trial: CheckContext): Promise<CheckResult> {
  return undisturbed(trial, () =>
    inFreshSandbox(trial.workspace, (sandbox) => checkIn(sandbox, check, changes, trial)),
  );
}
