import type { SandboxAccess } from '../../../domain/sandbox.js';
import { GitRefusal, PlainGit } from './plain-git.js';

/** Git refused a patch because it does not fit the files. */
export class PatchConflict extends Error {}

/** Applies a patch to the workspace of a sandbox that keeps changes. */
export async function applyPatch(sandbox: SandboxAccess, patch: Buffer): Promise<void> {
  if (patch.length === 0) return;

  // A patch that the workspace's own repository made, such as a solution's, may need its line endings converted.
  const apply = 'git apply --binary --whitespace=nowarn "$HOME/input"';
  const script = `${apply} || { test $? = 1; unset GIT_DIR GIT_WORK_TREE; ${apply}; }`;

  try {
    await (await PlainGit.open(sandbox)).run(script, sandbox.inside.workspace, patch);
  } catch (error) {
    throw error instanceof GitRefusal
      ? new PatchConflict(`The patch does not apply: ${error.message}`)
      : error;
  }
}
