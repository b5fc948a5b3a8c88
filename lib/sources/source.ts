import type { Behaviour } from '../domain/behaviour.js';
import type { Grader } from '../domain/grading.js';
import type { Item, LoadedItems, SourceInfo } from '../domain/item.js';
import type { Plan } from '../domain/plan.js';
import type { RunOptions } from '../domain/run-options.js';
import type { Project } from '../storage/project/project.js';

export type OnNote = (message: string) => void;

/** How runs of a source differ from the usual. A trait that is left out is false. */
export interface SourceTraits {
  /** Its items are about the run's commit, so a run at another commit is another run. */
  dependsOnCommit?: true;
  /** What it measures is a backend or a `command` agent of the working tree, and not the project's set-up. */
  measuresSystem?: true;
  /** Part of a run would be misleading, so `--allow-partial` does not lift the check of its projected cost. */
  mustFitCap?: true;
  /** A finished run also writes `canary.json` and the canary's logs. */
  writesCanary?: true;
  /** A task that regresses trips no gate, since among so many some would by chance. */
  gatesOnVerdictsOnly?: true;
  /** Its items are the project's own work, so the configuration's behaviours apply to them. */
  hasProjectBehaviours?: true;
  /** Its items are Assay's own tasks, each from a spec. */
  hasTaskSpecs?: true;
  /** Assay ran no agent: the rows hold the answers, and there are no attempts. */
  answeredElsewhere?: true;
}

/** One item's value of a metric. */
export interface ItemValue {
  cls: string;
  corpus: string;
  value: number;
}

/** How the items' values of a metric become one figure. */
export interface Aggregation {
  method: string;
  of(values: readonly ItemValue[]): number;
}

export interface ReloadOptions {
  /** The set, when its file has moved. */
  set?: string;
  /** The judge will be asked again. */
  rejudge?: boolean;
}

export interface HeldBack {
  id: string;
  reason: string;
}

export interface ReloadedKeys {
  /** The plan's items, each with today's key unless it is held back. */
  items: Item[];
  heldBack: HeldBack[];
}

/** How to get a run of more items than one has had. */
export interface Enlargement {
  /** What the user must do first, worded to come before ", run:". */
  need?: string;
  /** A command that makes the items. */
  before?: string;
  /** The options that differ from the first run's. */
  options?: RunOptions;
  /** The whole command, when it is not `assay run`. */
  command?: string;
}

/**
 * A kind of item: how it is found, loaded, graded and summed.
 * Every report reads its traits, so it imports the code that runs git or a sandbox only when that is called.
 */
export interface Source {
  traits: SourceTraits;
  /** By the name that an item gives in `grader`. */
  graders: Record<string, Grader>;
  /** Whether the options of a run ask for this source. */
  detect(options: RunOptions, project: Project): boolean;
  load(project: Project, options: RunOptions, onNote?: OnNote): Promise<LoadedItems>;
  /** What would mislead the reader of a run of these items. */
  warnings?(items: Item[], options: RunOptions): string[];
  /** Checks the planned items before any spend, once their snapshots exist, and gives the plan to run. */
  prove?(project: Project, plan: Plan, onNote?: OnNote): Promise<Plan>;
  enlarge?(info: SourceInfo, items: number, options: RunOptions): Enlargement;
  /** Left out, or undefined, for the plain mean. */
  aggregate?(info: SourceInfo): Aggregation | undefined;
  /** Reads the items' own behaviours again, by item, for a source whose keys stay as they were planned. */
  reloadBehaviours?(project: Project, plan: Plan): Promise<Map<string, Behaviour[] | undefined>>;
  /** Reads the keys again, for `assay regrade`. Left out when they stay as they were planned. */
  reloadKeys?(project: Project, plan: Plan, options: ReloadOptions): Promise<ReloadedKeys>;
}
