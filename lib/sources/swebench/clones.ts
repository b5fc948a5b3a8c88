import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../../base/git.js';
import { InputError, messageOf } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { isFolder } from '../../base/paths.js';
import type { Subject } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { markInUse } from '../../storage/runs/in-use.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import type { OnNote } from '../source.js';
import type { SweRow } from './rows.js';

const CLONES_FOLDER = 'datasets/clones';

async function commitIn(folder: string, hash: string): Promise<string | null> {
  if (!isFolder(folder)) return null;
  return git(folder, ['rev-parse', '--verify', '--quiet', `${hash}^{commit}`]).catch(() => null);
}

/** Fetches only the one commit, into a repository of Assay's own. */
async function fetchCommit(folder: string, from: string, commit: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await git(folder, ['init', '--quiet', '--template=']);

  const args = ['fetch', '--quiet', '--depth=1', from, `${commit}:refs/rows/${commit}`];
  await git(folder, args, { env: { GIT_TERMINAL_PROMPT: '0' } });
}

/** A row's commit: in the project, in a clone that `data` is or holds, or else from GitHub. */
export async function commitOf(
  project: Project,
  row: SweRow,
  data: string | undefined,
  onNote?: OnNote,
): Promise<Subject> {
  const { id, repo, base_commit: hash } = row;
  const own = await commitIn(project.root, hash);
  if (own) return { kind: 'commit', commit: own };

  const flat = repo.replace('/', '__');
  const given =
    data === undefined ? [] : [repo, flat, repo.split('/')[1] ?? '', '.'].map((name) => join(data, name));
  const fetched = join(project.stateDir, CLONES_FOLDER, flat);
  await ensureStateDir(project.stateDir);
  await markInUse(project.stateDir, 'datasets');

  for (const repository of [fetched, ...given]) {
    const commit = await commitIn(repository, hash);
    if (!commit) continue;
    if ((await git(repository, ['rev-parse', '--is-bare-repository'])) !== 'true')
      return { kind: 'commit', commit, repository };

    // Git writes no files out of a bare clone.
    await fetchCommit(fetched, repository, commit);
    return { kind: 'commit', commit, repository: fetched };
  }
  if (data !== undefined)
    throw new InputError(
      `--data: no clone there has the commit ${hash} of ${repo}. Put one at ${join(data, flat)}, or fetch the commit.`,
    );

  onNote?.(`Fetching ${repo} for ${id}…`);
  await fetchCommit(fetched, `https://github.com/${repo}.git`, hash).catch((error: unknown) => {
    throw new InputError(
      `${id}: the commit ${hash} of ${repo} could not be fetched from GitHub. Clone the repository, and give its folder with --data.\n${lastLines(messageOf(error), 2)}`,
    );
  });
  return { kind: 'commit', commit: hash, repository: fetched };
}
