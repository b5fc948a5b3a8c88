import { findProgram } from './find-program.js';
import { git } from './git.js';
import { InputError } from './input-error.js';

/** The commit that `revision` names. `flag` is where the user gave it. */
export async function resolveCommit(root: string, revision: string, flag?: string): Promise<string> {
  if (!findProgram('git')) throw new InputError('git is not on PATH. Install it, and run this again.');

  try {
    return await git(root, ['rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`]);
  } catch {
    const inWorkTree = await git(root, ['rev-parse', '--is-inside-work-tree']).catch(() => 'false');
    if (inWorkTree !== 'true') {
      throw new InputError(`${root} is not in a git repository. Run Assay inside one, or give --repo.`);
    }
    if (!flag)
      throw new InputError(
        `${root} has no commits yet, and a run measures a commit. Commit your files first.`,
      );
    throw new InputError(
      `${flag}: "${revision}" is not a commit here. Check the name; in a shallow clone, fetch it first.`,
    );
  }
}

export async function isShallow(root: string): Promise<boolean> {
  return (await git(root, ['rev-parse', '--is-shallow-repository'])) === 'true';
}

/** Paths that differ from the last commit, or are not in it, whatever git is configured to show. */
export async function uncommittedPaths(root: string): Promise<string[]> {
  const status = await git(root, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal']);
  return status.split('\0').flatMap((entry) => (entry ? [entry.slice(3)] : []));
}

/** Tracked and untracked paths of the working tree, less ignored ones. */
export async function workingPaths(root: string): Promise<string[]> {
  const listed = await git(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  return [...new Set(listed.split('\0').filter(Boolean))];
}
