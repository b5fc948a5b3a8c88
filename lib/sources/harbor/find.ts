import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder } from '../../base/paths.js';
import type { Project } from '../../storage/project/project.js';
import { hasSet } from '../questions/find-set.js';
import { locate } from '../selection.js';
import { OWN_TASKS, visibleNames } from '../tasks/tiers.js';

const TASK_FILE = 'task.toml';

export interface TaskFolders {
  /** What the user named. */
  folder: string;
  tasks: string[];
}

const isTask = (folder: string) => existsSync(join(folder, TASK_FILE));

function tasksIn(folder: string): string[] {
  if (isTask(folder)) return [folder];

  const below = (parent: string) =>
    isFolder(parent) ? visibleNames(parent).map((name) => join(parent, name)) : [];
  return (
    [folder, join(folder, 'tasks')]
      .map((parent) => below(parent).filter(isTask))
      .find(({ length }) => length > 0) ?? []
  );
}

/** The Harbor task that `--set` names, or the tasks in that folder or its `tasks/`. A question set wins a clash of names. */
export function findHarborTasks(project: Project, set: string | undefined): TaskFolders | undefined {
  if (set === undefined) return undefined;

  const path = locate(project, set);
  const places = [basename(path) === TASK_FILE ? dirname(path) : path, join(project.root, OWN_TASKS, set)];
  const found = places
    .map((folder) => ({ folder, tasks: tasksIn(folder) }))
    .find(({ tasks }) => tasks.length > 0);
  return found && (basename(path) === TASK_FILE || !hasSet(project, set)) ? found : undefined;
}
