import { relative, resolve } from 'node:path';
import { once } from 'es-toolkit';
import { isWithin } from '../../base/paths.js';
import { uncommittedPaths, workingPaths } from '../../base/repository.js';
import type { Backend } from '../../domain/config.js';
import { isOfProject, REPOSITORY_SUBJECT, type LoadedItems } from '../../domain/item.js';
import { alwaysExcluded, globMatcher, isSetupFile } from '../../runtime/sandbox/exclusions.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';

/** Git lists a new folder as one entry. This gives the files of each one that `isExpanded` chooses. */
async function changedPaths(root: string, isExpanded: (folder: string) => boolean): Promise<string[]> {
  const everyPath = once(() => workingPaths(root));
  const paths = (await uncommittedPaths(root)).map(async (entry) =>
    entry.endsWith('/') && isExpanded(entry)
      ? (await everyPath()).filter((path) => isWithin(path, entry))
      : [entry],
  );
  return (await Promise.all(paths)).flat();
}

function isAboutProject({ items, subjects }: LoadedItems): boolean {
  return (
    items.some(({ subject }) => subject === REPOSITORY_SUBJECT) ||
    items.flatMap(({ subject }) => subjects[subject] ?? []).some(isOfProject)
  );
}

/** Matches the paths of the set-up that an arm is given. */
function setupMatcher({ setup, inject }: ResolvedArm): (path: string) => boolean {
  if (!setup) return () => false;

  const used = new Set(setup.components.flatMap(({ paths, borrowed }) => [...paths, ...borrowed]));
  const isInjected = globMatcher(inject);
  return (path) => isSetupFile(path) || used.has(path) || isInjected(path);
}

/** Warns of uncommitted changes that the run would have measured had they been committed. */
export async function uncommittedWarnings(
  project: Project,
  loaded: LoadedItems,
  arms: ResolvedArm[],
  backends: Backend[],
): Promise<string[]> {
  const { root } = project;
  const isExcluded = alwaysExcluded(project, loaded.keyPaths);

  // Items about other code take only the set-up from this repository.
  const usesEveryFile = isAboutProject(loaded);
  const setupMatchers = arms.map(setupMatcher);
  const isUsed = (path: string) => usesEveryFile || setupMatchers.some((matches) => matches(path));

  // A backend's `code` runs from the working tree. If it is the whole repository, the agent still sees only the commit.
  const codeFolders = backends.flatMap(({ code }) => (code && relative(root, resolve(root, code))) || []);
  const isBackendCode = (path: string) => codeFolders.some((folder) => isWithin(path, folder));
  const holdsBackendCode = (path: string) => codeFolders.some((folder) => isWithin(folder, path));

  const edited = arms.flatMap(({ setup }) => (setup?.changed ? setup.exact : []));
  const isUnderTest = (path: string) =>
    edited.length > 0 && (isSetupFile(path) || edited.some((file) => isWithin(file, path)));

  const changed = await changedPaths(root, (folder) => !usesEveryFile || holdsBackendCode(folder));
  const [first, ...others] = changed.filter(
    (path) => isUsed(path) && !isExcluded(path) && !isBackendCode(path) && !isUnderTest(path),
  );
  if (first === undefined) return [];

  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return [`Uncommitted changes are not measured: ${first}${more}.`];
}
