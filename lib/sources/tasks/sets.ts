import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Project } from '../../storage/project/project.js';
import { hasSet, setFiles } from '../questions/find-set.js';
import { OWN_TASKS, specFilesIn, visibleNames } from './tiers.js';

export const DEFAULT_TASK_SET = 'work';

export interface TaskSet {
  name: string;
  folder: string;
}

const hasSpecs = (folder: string) =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true && specFilesIn(folder).length > 0;

/** The names of the folders of `assay/tasks` that hold specs. */
export function taskSetNames({ root }: Project): string[] {
  return visibleNames(join(root, OWN_TASKS)).filter((name) => hasSpecs(join(root, OWN_TASKS, name)));
}

/** The tasks that `--set` names, unless a question set has that name. With no name: the default, if there are no questions. */
export function findTaskSet(project: Project, asked: string | undefined): TaskSet | undefined {
  const hasQuestions = setFiles(project).length > 0 || project.config.extensions.length > 0;
  if (asked === undefined ? hasQuestions : hasSet(project, asked)) return undefined;

  const bases = [join(project.root, OWN_TASKS), ...(asked === undefined ? [] : ['.', project.root])];
  const folder = bases.map((base) => resolve(base, asked ?? DEFAULT_TASK_SET)).find(hasSpecs);
  return folder === undefined ? undefined : { name: basename(folder), folder };
}
