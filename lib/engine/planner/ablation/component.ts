import type { SetupComponent } from '../../../domain/plan.js';
import type { SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import type { ResolvedArm } from '../arms.js';

/** An arm with the set-up files that it is given. */
export type SetupArm = ResolvedArm & { setup: SubjectFile[] };

/** A part of the set-up that can be taken away by itself. */
export interface Component extends SetupComponent {
  removeFrom(arm: SetupArm): SetupArm | Promise<SetupArm>;
}
