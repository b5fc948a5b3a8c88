import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { InputError, listOf, suggest } from '../../base/input-error.js';
import type { Project } from '../../storage/project/project.js';
import { hasSet, setFiles } from '../questions/find-set.js';
import { hasSpecs, isTaskSet, OWN_TASKS, visibleNames } from './tiers.js';

export const DEFAULT_TASK_SET = 'work';

export interface TaskSet {
  name: string;
  folder: string;
}

/** The tasks that `--set` names, unless a question set has that name. With no name and no questions: the only set. */
export function findTaskSet(project: Project, asked: string | undefined): TaskSet | undefined {
  const hasQuestions = setFiles(project).length > 0 || project.config.extensions.length > 0;
  if (asked === undefined ? hasQuestions : hasSet(project, asked)) return undefined;

  const own = join(project.root, OWN_TASKS);
  const names = visibleNames(own).filter((name) => isTaskSet(own, name));
  const name = asked ?? (names.length === 1 ? names[0] : undefined);
  const places = name === undefined ? [] : [own, '.', project.root].map((base) => resolve(base, name));
  const folder = places.find(hasSpecs);
  if (folder !== undefined) return { name: basename(folder), folder };
  if (hasQuestions || names.length === 0 || places.some((place) => existsSync(place))) return undefined;

  throw new InputError(
    name === undefined
      ? `There are ${names.length} sets in ${OWN_TASKS}: ${listOf(names)}. Choose one with --set.`
      : `There is no set or file "${name}".\n${suggest(name, names, `sets in ${OWN_TASKS}`)}`,
  );
}
