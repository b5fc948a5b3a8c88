import { isOfProject, type Subject } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { alwaysExcluded, globMatcher } from './exclusions.js';
import { listSubject } from './subject-files.js';

/** Whether a path of the repository is kept from every agent. */
export function isLeftOut(project: Project, keyPaths: string[]): (path: string) => boolean {
  const isAlwaysExcluded = alwaysExcluded(project, keyPaths);
  const isExcluded = globMatcher(project.config.sandbox.exclude);
  return (path) => isAlwaysExcluded(path) || isExcluded(path);
}

/** A subject's files less the exclusions, and a warning for each submodule that is absent. */
export async function cleanFiles(project: Project, subject: Subject, keyPaths: string[]) {
  const { files, missingSubmodules } = await listSubject(project.root, subject);
  const warnings = missingSubmodules.map(
    (path) =>
      `The submodule ${path} is not checked out, so agents will not see it. Run "git submodule update --init".`,
  );
  if (!isOfProject(subject)) return { files, warnings };

  const isExcluded = isLeftOut(project, keyPaths);
  return { files: files.filter(({ path }) => !isExcluded(path)), warnings };
}
