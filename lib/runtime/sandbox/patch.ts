import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NEUTRAL_GIT } from '../../base/git.js';
import type { Isolation, Sandbox } from '../../domain/sandbox.js';
import { withSandbox } from './sandbox.js';

/** New objects and the index go to the temporary folder, so the snapshot's repository is only read. */
const DIFF_SCRIPT = [
  'mkdir "$GIT_OBJECT_DIRECTORY"',
  'git read-tree HEAD',
  'git add --all',
  'git diff --cached --binary --no-renames --output="$TMPDIR/patch" HEAD',
].join(' && ');

const GIT_REFUSED = 128;
const HOST_FAULT = /no space left|quota exceeded|too many open files|out of memory|cannot allocate/i;

/** Git could not make a patch from what the agent left in the workspace. The host is not at fault. */
export class UnreadableWork extends Error {}

/** Git refused a patch because it does not fit the files. */
export class PatchConflict extends Error {}

/** A sandbox that keeps changes, or what is left of one. */
export interface EditedWorkspace {
  isolation: Isolation;
  outside: { workspace: string };
}

/**
 * What changed in a sandbox that keeps changes, as a binary patch against the snapshot's folder.
 * It uses the snapshot's own git directory, which the agent could not write.
 */
export async function makePatch(edited: EditedWorkspace, snapshot: string): Promise<Buffer> {
  const gitDir = join(snapshot, '.git');
  const options = { isolation: edited.isolation, snapshot: null, network: 'none' as const };

  return withSandbox({ ...options, mounts: [gitDir, edited.outside.workspace] }, async (sandbox) => {
    const env = {
      ...NEUTRAL_GIT,
      GIT_DIR: gitDir,
      GIT_WORK_TREE: edited.outside.workspace,
      GIT_INDEX_FILE: join(sandbox.inside.tmp, 'index'),
      GIT_OBJECT_DIRECTORY: join(sandbox.inside.tmp, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
    };
    const {
      exitCode,
      stderr,
      disturbances = [],
    } = await sandbox.run({ argv: ['sh', '-c', DIFF_SCRIPT], env });
    const certain = disturbances.find(({ isCertain }) => isCertain);
    if (certain) throw new Error(`The agent's changes could not be read yet. ${certain.reason}`);

    const patch = exitCode === 0 ? await sandbox.readFile(join(sandbox.inside.tmp, 'patch')) : null;
    if (patch) return patch;

    const message = `The agent's changes could not be read as a patch: ${stderr.trim()}`;
    const isAgentsDoing = exitCode === GIT_REFUSED && disturbances.length === 0 && !HOST_FAULT.test(stderr);
    throw isAgentsDoing ? new UnreadableWork(message) : new Error(message);
  });
}

/** Applies a patch to the workspace of a sandbox that keeps changes. */
export async function applyPatch(sandbox: Sandbox, patch: Buffer): Promise<void> {
  if (patch.length === 0) return;

  await writeFile(join(sandbox.outside.tmp, 'patch'), patch);
  const argv = ['git', 'apply', '--binary', '--whitespace=nowarn', join(sandbox.inside.tmp, 'patch')];
  const { exitCode, stderr, disturbances } = await sandbox.run({ argv, env: NEUTRAL_GIT });
  if (exitCode === 0) return;

  const message = `The patch does not apply: ${disturbances?.[0]?.reason ?? stderr.trim()}`;
  throw disturbances || HOST_FAULT.test(stderr) ? new Error(message) : new PatchConflict(message);
}
