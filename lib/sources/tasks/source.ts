import { InputError } from '../../base/input-error.js';
import { shellWord } from '../../base/shell.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { Enlargement, Source } from '../source.js';
import { taskGrader } from './grader.js';
import { DEFAULT_TASK_SET, findTaskSet } from './sets.js';

const proveTasks: Source['prove'] = async (...request) =>
  (await import('./prove-plan.js')).proveTasks(...request);

const reloadBehaviours: Source['reloadBehaviours'] = async (...request) =>
  (await import('./load.js')).reloadBehaviours(...request);

function tierOf({ tier = 'full', full }: RunOptions) {
  if (full && tier !== 'full')
    throw new InputError(`--full is the same as --tier full. Leave out it or --tier ${tier}.`);
  return tier;
}

function generating(items: number, set: string): Enlargement {
  return {
    need: 'To make and measure them',
    before: `assay generate --tasks ${items} --set ${shellWord(set)} --strict`,
    options: { tier: undefined, full: undefined, set },
  };
}

export const taskSource: Source = {
  traits: { mustFitCap: true, writesCanary: true, hasProjectBehaviours: true, hasTaskSpecs: true },
  graders: { task: taskGrader },
  detect: ({ tier, full = false }) => tier !== undefined || full,
  load: async (project, options) => (await import('./load.js')).loadTier(project, tierOf(options)),
  prove: proveTasks,
  reloadBehaviours,
  enlarge: (_info, items) => generating(items, DEFAULT_TASK_SET),

  warnings(items, { ablate }) {
    if (!ablate || items.some(({ cls }) => cls === 'full')) return [];
    return [
      'There is no heavy task here (--full adds it), so a component that helps only on long work will look useless.',
    ];
  },
};

export const taskSetSource: Source = {
  traits: { gatesOnVerdictsOnly: true, hasProjectBehaviours: true, hasTaskSpecs: true },
  graders: taskSource.graders,
  prove: proveTasks,
  reloadBehaviours,
  // A set that was named by its path is not one that `generate` can add to.
  enlarge: ({ name }, items, { set = name }) => (set === name ? generating(items, name) : {}),

  detect({ set, tier, full, dataset }, project) {
    const isOtherAsked = set === undefined && (tier ?? full ?? dataset) !== undefined;
    return !isOtherAsked && findTaskSet(project, set) !== undefined;
  },

  async load(project, { set }) {
    const found = findTaskSet(project, set);
    if (!found) throw new InputError(`There is no set of tasks "${set ?? ''}".`);
    return (await import('./load.js')).loadTaskSet(project, found);
  },
};
