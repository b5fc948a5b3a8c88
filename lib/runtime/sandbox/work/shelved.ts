import { NEUTRAL_GIT } from '../../../base/git.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { GitRefusal, type PlainGit } from './plain-git.js';
import { fromRaw } from './tree.js';

const STASH = 'refs/stash';
const newestOf = (refs: string) =>
  `git --git-dir=.git for-each-ref --no-merged=HEAD --sort=-committerdate --count=1 --format='%(refname)' ${refs}`;

/** The newest branch of the workspace's repository that holds commits which are not checked out, or else its stash. */
export async function findShelvedWork(plainGit: PlainGit, workspace: string): Promise<string | null> {
  const refs = await plainGit
    .run(`${newestOf('refs/heads')}; ${newestOf(STASH)}`, workspace)
    .catch((error: unknown) => {
      if (error instanceof GitRefusal) return '';
      throw error;
    });
  return refs.split('\n').filter(Boolean).map(fromRaw)[0] ?? null;
}

/** Checks out a branch or the stash in a sandbox's workspace. False when the agent's repository does not allow it. */
export async function unshelve(sandbox: Sandbox, ref: string): Promise<boolean> {
  const args = ref === STASH ? ['stash', 'apply'] : ['checkout', '--force', '--detach', ref];
  const { exitCode, disturbances } = await sandbox.run({
    argv: ['git', '-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false', ...args],
    env: NEUTRAL_GIT,
    signal: AbortSignal.timeout(60_000),
  });

  if (exitCode !== 0 && disturbances?.[0]) throw new Error(`Git could not finish. ${disturbances[0].reason}`);
  return exitCode === 0;
}

export function describeShelf(ref: string): string {
  return ref === STASH ? 'its stash' : `its branch "${ref.replace('refs/heads/', '')}"`;
}
