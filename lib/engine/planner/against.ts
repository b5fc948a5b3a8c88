import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../base/git.js';
import { InputError } from '../../base/input-error.js';
import { resolveCommit, workingPaths } from '../../base/repository.js';
import { cleanFiles } from '../../runtime/sandbox/arm-files.js';
import { alwaysExcluded, globMatcher, isSetupFile } from '../../runtime/sandbox/exclusions.js';
import { diskFile, LINK_MODE, type SubjectFile } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';

export const BASE_ARM = 'base';

async function workingSetup(project: Project, keyPaths: string[]): Promise<SubjectFile[]> {
  const isAlwaysExcluded = alwaysExcluded(project, keyPaths);
  const isExcluded = globMatcher(project.config.sandbox.exclude);
  const isPresent = (path: string) =>
    lstatSync(join(project.root, path), { throwIfNoEntry: false })?.isDirectory() === false;

  const paths = (await workingPaths(project.root)).filter(
    (path) => isSetupFile(path) && !isAlwaysExcluded(path) && !isExcluded(path) && isPresent(path),
  );
  return Promise.all(paths.map((path) => diskFile(join(project.root, path), path)));
}

async function isSameSetup(
  root: string,
  commit: string,
  base: SubjectFile[],
  current: SubjectFile[],
): Promise<boolean> {
  const names = (files: SubjectFile[]) =>
    files.map(({ path, mode }) => `${path} ${String(mode === LINK_MODE)}`).sort();
  if (names(base).join('\0') !== names(current).join('\0')) return false;

  const changed = new Set(
    (await git(root, ['diff', '--name-only', '--no-renames', '-z', commit])).split('\0'),
  );
  return !base.some(({ path }) => changed.has(path));
}

/** Two arms made from `reference` that differ only in their set-up: that of `revision`, and the working tree's. */
export async function armsAgainst(
  project: Project,
  reference: ResolvedArm,
  revision: string,
  keyPaths: string[],
) {
  const commit = await resolveCommit(project.root, revision, '--against');
  const { files } = await cleanFiles(project, { kind: 'commit', commit }, keyPaths);

  const base = files.filter(
    ({ path, from }) => isSetupFile(path) && 'repository' in from && from.repository === project.root,
  );
  const current = await workingSetup(project, keyPaths);

  if (await isSameSetup(project.root, commit, base, current)) {
    throw new InputError(
      `--against: the working tree has the same instruction files, skills and agent settings as ${revision}, so there is nothing to compare. Edit one, or name another revision.`,
    );
  }

  const arm = (id: string, label: string, setup: SubjectFile[]): ResolvedArm => ({
    ...reference,
    id,
    label,
    setup,
    instructions: true,
  });
  return [
    arm(BASE_ARM, `The set-up of ${revision}`, base),
    arm('current', "The working tree's set-up", current),
  ];
}
