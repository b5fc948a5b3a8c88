import type { LoadedItems } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import type { Project } from '../../storage/project/project.js';
import type { ResolvedArm } from './arms.js';
import type { SetupReader } from './setup/reader.js';

/** The arms of a run. */
export interface Choice extends Pick<Plan, 'changes' | 'neverLoaded' | 'noEffect' | 'warnings'> {
  arms: ResolvedArm[];
  /** Set for derived arms, to which the configuration's `reference` does not apply. */
  reference?: string;
}

/** What `--against` and `ablate` derive their arms from. */
export interface Derivation {
  project: Project;
  loaded: LoadedItems;
  options: RunOptions;
  reader: SetupReader;
}
