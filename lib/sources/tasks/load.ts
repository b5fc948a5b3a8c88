import { relative } from 'node:path';
import { InputError, listOf } from '../../base/input-error.js';
import { displayPath } from '../../base/text-file.js';
import type { LoadedItems } from '../../domain/item.js';
import type { Project } from '../../storage/project/project.js';
import { projectRubrics } from './rubrics/preset.js';
import { readSpec, SPEC_SUFFIX } from './spec.js';
import { loadTask, type Task } from './task.js';
import { findSpecs, misnamedSpecs, SHIPPED_TASKS, taskFolders, TIER_CAPS_USD, type Tier } from './tiers.js';

function caveatsOf(tasks: Task[], folder: string): string[] {
  const misnamed = misnamedSpecs(folder).map(
    (path) => `${path} is not run, since a spec's name ends in "${SPEC_SUFFIX}".`,
  );
  const unchecked = tasks.filter(({ key }) => !key.check).map(({ item }) => item.id);
  if (unchecked.length === 0) return misnamed;

  return [
    `With no check, the judge alone scores ${listOf(unchecked)}. It reads the patch, and cannot tell that the code runs.`,
    ...misnamed,
  ];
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
      caveats: caveatsOf(tasks, folder),
      details: { label: project.config.label },
    },
    items: tasks.map(({ item }) => item),
    subjects: Object.fromEntries(tasks.map(({ item, subject }) => [item.subject, subject])),
    leakProbes: [],
    solutions: Object.fromEntries(
      tasks.flatMap(({ item, key: { check } }) =>
        check?.solution.tree ? [[item.id, check.solution.tree]] : [],
      ),
    ),
    isForeign: own === undefined,
    keyPaths: [...folders, SHIPPED_TASKS],
    defaults: { arms: ['project'], reps: 1, budgetUsd: TIER_CAPS_USD[tier] },
  };
}
