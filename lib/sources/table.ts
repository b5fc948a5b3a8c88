import { InputError } from '../base/input-error.js';
import type { Grader } from '../domain/grading.js';
import type { Item, SourceInfo } from '../domain/item.js';
import type { RunOptions } from '../domain/run-options.js';
import type { Project } from '../storage/project/project.js';
import { datasetSource } from './datasets/source.js';
import { harborSource } from './harbor/source.js';
import { setFiles } from './questions/find-set.js';
import { importedAnswerSource, questionSource } from './questions/source.js';
import { pluginSource, skillSource } from './skills/source.js';
import type { OnNote, Source } from './source.js';
import { swebenchSource } from './swebench/source.js';
import { defaultSetOf } from './tasks/sets.js';
import { taskSetSource, taskSource } from './tasks/source.js';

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

/** The sources that the options ask for. A valid run has at most one. */
function sourcesAsked(options: RunOptions, project: Project): Source[] {
  const isAsked = (source: Source) => source.detect(options, project);
  const named = [taskSource, datasetSource, skillSource, pluginSource].filter(isAsked);

  // A skill takes `--set` for its cases, and so does a plugin that was found through it.
  const isSetTaken =
    named.includes(skillSource) || (named.includes(pluginSource) && options.plugin === undefined);
  if (isSetTaken || (named.length > 0 && options.set === undefined)) return named;

  // `--set` is taken for questions only when no other source knows the name.
  const ofSet = [harborSource, swebenchSource, taskSetSource, questionSource].find(isAsked);
  return ofSet ? [...named, ofSet] : named;
}

/** The options with the configuration's set, unless they ask for items themselves. */
export function withDefaultSet(options: RunOptions, project: Project, onNote?: OnNote): RunOptions {
  const { set, tier, full, dataset, skill, plugin } = options;
  if ((set ?? tier ?? dataset ?? skill ?? plugin) || full) return options;

  const [named, found] = [project.config.defaults.set, defaultSetOf(project)];
  if (named !== found && setFiles(project).length > 0)
    onNote?.(
      'There are no coding tasks yet, so this runs the questions. "assay generate --tasks 100" makes tasks.',
    );
  return { ...options, set: found };
}

/** The source that the options ask for. When they ask for none, it is the project's question set. */
export function detectSource(options: RunOptions, project: Project): Source {
  const [source = questionSource, another] = sourcesAsked(options, project);

  if (another) throw new InputError('Give only one of --set, --tier, --dataset, --skill and --plugin.');
  if (options.data !== undefined && source !== datasetSource && source !== swebenchSource)
    throw new InputError('--data is for --dataset, or for a --set of SWE-bench rows. Leave it out.');
  return source;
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
