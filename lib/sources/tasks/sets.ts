import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError, listOf, suggest } from '../../base/input-error.js';
import { isFile } from '../../base/paths.js';
import type { Project } from '../../storage/project/project.js';
import { hasSet, setFiles } from '../questions/find-set.js';
import { hasSpecs, isTaskSet, OWN_TASKS, visibleNames } from './tiers.js';

export const DEFAULT_TASK_SET = 'work';

export interface TaskSet {
  name: string;
  folder: string;
}

/** The names of the project's sets of tasks. */
export function taskSetNames({ root }: Project): string[] {
  const own = join(root, OWN_TASKS);
  return visibleNames(own).filter((name) => isTaskSet(own, name));
}

/** The configuration's set. `init` names one that `generate --tasks` has yet to make, which counts once it is there. */
export function defaultSetOf(project: Project): string | undefined {
  const { set } = project.config.defaults;
  const isToCome = set === DEFAULT_TASK_SET && !taskSetNames(project).includes(set) && !hasSet(project, set);
  return isToCome ? undefined : set;
}

/** The tasks that `--set` names, unless a question set has that name. With no name and no questions: the only set. */
export function findTaskSet(project: Project, asked: string | undefined): TaskSet | undefined {
  const hasQuestions = setFiles(project).length > 0 || project.config.extensions.length > 0;
  if (asked === undefined ? hasQuestions : hasSet(project, asked)) return undefined;

  const own = join(project.root, OWN_TASKS);
  const names = taskSetNames(project);
  const name = asked ?? (names.length === 1 ? names[0] : undefined);
  const places = name === undefined ? [] : [own, '.', project.root].map((base) => resolve(base, name));
  const folder = places.find(hasSpecs);
  if (folder !== undefined) return { name: basename(folder), folder };
  if (name === DEFAULT_TASK_SET && project.config.extensions.length === 0 && !places.some(isFile))
    throw new InputError(
      `There is no set "${name}" yet. Make it with "assay generate --tasks 100"${project.configFiles.length === 0 ? ', after "assay init"' : ''}.`,
    );
  if (hasQuestions || names.length === 0 || places.some((place) => existsSync(place))) return undefined;

  throw new InputError(
    name === undefined
      ? `There are ${names.length} sets in ${OWN_TASKS}: ${listOf(names)}. Choose one with --set.`
      : `There is no set or file "${name}".\n${suggest(name, names, `sets in ${OWN_TASKS}`)}`,
  );
}
