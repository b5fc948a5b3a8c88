import { InputError } from '../base/input-error.js';
import type { Grader } from '../domain/grading.js';
import type { Item, SourceInfo } from '../domain/item.js';
import type { RunOptions } from '../domain/run-options.js';
import type { Project } from '../storage/project/project.js';
import { datasetSource } from './datasets/source.js';
import { importedAnswerSource, questionSource } from './questions/source.js';
import { pluginSource, skillSource } from './skills/source.js';
import type { Source } from './source.js';
import { taskSetSource, taskSource } from './tasks/source.js';
import { harborSource } from './harbor/source.js';
import { swebenchSource } from './swebench/source.js';
import { known } from '../base/lists.js';

/** Every source, by the kind that a plan stores. */
const SOURCES: Record<SourceInfo['kind'], Source> = {
  set: questionSource,
  answers: importedAnswerSource,
  tier: taskSource,
  tasks: taskSetSource,
  dataset: datasetSource,
  skill: skillSource,
  plugin: pluginSource,
  harbor: harborSource,
  swebench: swebenchSource,
};

/** The names of graders are shared by all sources, since an item gives only the name. */
const GRADERS = new Map(Object.values(SOURCES).flatMap(({ graders }) => Object.entries(graders)));

/** The source that the options ask for. When they ask for none, it is the project's question set. */
export function detectSource(options: RunOptions, project: Project): Source {
  const find = (sources: Source[]) => sources.filter((source) => source.detect(options, project));
  const named = find([taskSource, datasetSource, skillSource, pluginSource]);
  const ofTested =
    named.includes(skillSource) || (named.includes(pluginSource) && options.plugin === undefined);
  const mayBeSet = !ofTested && (options.set !== undefined || named.length === 0);

  // `--set` is taken for questions only when no other source knows the name.
  const ofSets = mayBeSet ? [harborSource, swebenchSource, taskSetSource, questionSource] : [];
  const asked = [...named, ...known([ofSets.find((source) => source.detect(options, project))])];
  if (asked.length > 1)
    throw new InputError('Give only one of --set, --tier, --dataset, --skill and --plugin.');
  if (options.data !== undefined && asked[0] !== datasetSource && asked[0] !== swebenchSource)
    throw new InputError('--data is for --dataset, or for a --set of SWE-bench rows. Leave it out.');
  return asked[0] ?? questionSource;
}

/** The source of a plan, or of what has been loaded for one. */
export function sourceOf({ source }: { source: SourceInfo }): Source {
  return SOURCES[source.kind];
}

export function graderFor(item: Item): Grader {
  const grader = GRADERS.get(item.grader);
  if (grader) return grader;

  throw new InputError(
    `Item "${item.id}" needs the grader "${item.grader}", which this release does not have. Upgrade Assay.`,
  );
}

/** Whether a grade of this version was made by an older grader than the item's. Null is no grade. */
export function isOutdated(version: number | null, item: Item): boolean {
  return version !== null && version < (GRADERS.get(item.grader)?.version ?? 1);
}
