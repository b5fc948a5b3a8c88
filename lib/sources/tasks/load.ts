import { join, relative, resolve } from 'node:path';
import pLimit from 'p-limit';
import { InputError, listOf } from '../../base/input-error.js';
import { allFinished } from '../../base/lists.js';
import { displayPath } from '../../base/text-file.js';
import type { LoadedItems } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { Project } from '../../storage/project/project.js';
import { projectRubrics } from './rubrics/preset.js';
import type { TaskSet } from './sets.js';
import { readSpec, SPEC_SUFFIX, specName, type SpecFields } from './spec.js';
import { loadTask, type Task } from './task.js';
import {
  findSpecs,
  isMisnamed,
  misnamedSpecs,
  SHIPPED_TASKS,
  specFilesIn,
  taskFolders,
  TIER_CAPS_USD,
  tiers,
  visibleNames,
  type Tier,
} from './tiers.js';

const AT_A_TIME = 8;
const PLANTED_CAVEAT =
  'The tasks of the class "mutation" are planted one-line bugs. They test finding a fault, and not building a feature.';

function caveatsOf(tasks: Task[], misnamedPaths: string[]): string[] {
  const misnamed = misnamedPaths.map(
    (path) => `${path} is not run, since a spec's name ends in "${SPEC_SUFFIX}".`,
  );
  const unchecked = tasks.filter(({ key }) => !key.check && key.preset).map(({ item }) => item.id);
  if (unchecked.length === 0) return misnamed;

  return [
    `With no check, the judge alone scores ${listOf(unchecked)}. It reads the patch, and cannot tell that the code runs.`,
    ...misnamed,
  ];
}

function contentOf(tasks: Task[]): Pick<LoadedItems, 'items' | 'subjects' | 'leakProbes' | 'solutions'> {
  return {
    items: tasks.map(({ item }) => item),
    subjects: Object.fromEntries(tasks.map(({ item, subject }) => [item.subject, subject])),
    leakProbes: [],
    solutions: Object.fromEntries(
      tasks.flatMap(({ item, key: { check } }) =>
        check?.solution.tree ? [[item.id, check.solution.tree]] : [],
      ),
    ),
  };
}

/** A task's class in a set. */
function originOf({ bug, solution_commit: solved }: Pick<SpecFields, 'bug' | 'solution_commit'>) {
  if (bug) return 'mutation';
  return solved === undefined ? 'written' : 'history';
}

export async function loadTaskSet(project: Project, { name, folder }: TaskSet): Promise<LoadedItems> {
  const library = projectRubrics(project.root);
  const limit = pLimit(AT_A_TIME);
  const loading = specFilesIn(folder).map((path) =>
    limit(async () => {
      const spec = await readSpec(path);
      return loadTask(project, spec, originOf(spec.fields), library);
    }),
  );
  // The first fault by name is the one that is shown.
  const tasks = await allFinished(loading);

  const caveats = caveatsOf(tasks, visibleNames(folder).filter(isMisnamed));
  if (tasks.some(({ item }) => item.cls === 'mutation')) caveats.push(PLANTED_CAVEAT);

  return {
    ...contentOf(tasks),
    source: { kind: 'tasks', name, file: relative(project.root, folder), caveats, details: {} },
    keyPaths: [...taskFolders(project.root), folder],
    defaults: { arms: ['project'] },
  };
}

/** The tasks of a tier: the project's own, else MeowKit's, else the shipped canary. */
export async function loadTier(project: Project, tier: Tier): Promise<LoadedItems> {
  const folders = taskFolders(project.root);
  const [own] = folders;
  const folder = own ?? SHIPPED_TASKS;
  const library = projectRubrics(project.root);
  const tasks: Task[] = [];

  for (const found of findSpecs(folder, tier)) {
    const spec = await readSpec(found.path);
    if (tasks.some(({ item }) => item.id === spec.name)) {
      throw new InputError(`the quick tier also has a task "${spec.name}". Rename one.`, {
        file: displayPath(spec.path),
      });
    }
    tasks.push(await loadTask(project, spec, found.tier, library));
  }

  return {
    source: {
      kind: 'tier',
      name: tier,
      file: own && relative(project.root, own),
      caveats: caveatsOf(tasks, misnamedSpecs(folder)),
      details: { label: project.config.label },
    },
    ...contentOf(tasks),
    isForeign: own === undefined,
    keyPaths: [...folders, SHIPPED_TASKS],
    defaults: { arms: ['project'], reps: 1, budgetUsd: TIER_CAPS_USD[tier] },
  };
}

/** The behaviours that the specs of a run's tasks now have. A task that is gone is left out. */
export async function reloadBehaviours(project: Project, { source, items }: Plan) {
  const folder = resolve(project.root, source.file ?? SHIPPED_TASKS);
  const paths = ['.', ...tiers].flatMap((part) => specFilesIn(join(folder, part)));
  const planned = paths.filter((path) => items.some(({ id }) => id === specName(path)));

  const specs = await Promise.all(planned.map(readSpec));
  return new Map(specs.map(({ name, fields }) => [name, fields.behaviours]));
}
