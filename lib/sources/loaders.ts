import { InputError, suggest } from '../base/input-error.js';
import type { LoadedItems } from '../domain/item.js';
import type { Plan } from '../domain/plan.js';
import type { RunOptions } from '../domain/run-options.js';
import type { Project } from '../storage/project/project.js';
import { datasetLoader } from './datasets/loader.js';
import { loadSet } from './questions/load.js';
import { loadTier } from './tasks/load.js';
import { proveTasks } from './tasks/prove-plan.js';

export interface Loader {
  /** The options that select it. */
  flags: (keyof RunOptions)[];
  load: (project: Project, options: RunOptions, onNote?: (message: string) => void) => Promise<LoadedItems>;
  /** Proves the planned items before any spend, once their snapshots exist, and gives the plan to run. */
  prove?: (project: Project, plan: Plan, onNote?: (message: string) => void) => Promise<Plan>;
}

const sets: Loader = { flags: ['set'], load: (project, options) => loadSet(project, options.set) };

function tierOf({ tier = 'full', full }: RunOptions) {
  if (full && tier !== 'full')
    throw new InputError(`--full is the same as --tier full. Leave out it or --tier ${tier}.`);
  return tier;
}

const tiers: Loader = {
  flags: ['tier', 'full'],
  load: (project, options) => loadTier(project, tierOf(options)),
  prove: proveTasks,
};

const LOADERS: Loader[] = [sets, tiers, datasetLoader];

export function loaderFor(options: RunOptions): Loader {
  const chosen = LOADERS.filter(({ flags }) => flags.some((flag) => options[flag]));
  if (chosen.length > 1) throw new InputError('Give only one of --set, --tier and --dataset.');
  return chosen[0] ?? sets;
}

/** Narrows what was loaded by `--only` and `--limit`. */
export function selectItems(loaded: LoadedItems, { only, limit }: RunOptions): LoadedItems {
  const ids = loaded.items.map(({ id }) => id);
  const unknown = only?.find((id) => !ids.includes(id));
  if (unknown !== undefined)
    throw new InputError(`--only: unknown item "${unknown}".\n${suggest(unknown, ids, 'items')}`);

  const items = loaded.items.filter(({ id }) => only?.includes(id) ?? true).slice(0, limit);
  if (items.length === 0)
    throw new InputError(`"${loaded.source.name}" has no items to run. Add or enable one.`);

  const kept = new Set(items.map(({ id }) => id));
  return { ...loaded, items, leakProbes: loaded.leakProbes.filter(({ item }) => kept.has(item)) };
}
