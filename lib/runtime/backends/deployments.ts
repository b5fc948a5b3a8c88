import type { Plan, PlannedArm } from '../../domain/plan.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { isolationOf } from '../sandbox/isolations.js';
import type { Deployment } from './deployment.js';

/** The backends that an arm uses on one subject, less the `live` ones. */
export function deploymentsOf(
  where: { plan: Plan; root: string; storage: Storage },
  arm: PlannedArm,
  subject: string,
): Deployment[] {
  const { plan, root, storage } = where;
  const snapshot = arm.subjects[subject]?.indexed;

  return arm.backends.flatMap((id) => {
    const backend = plan.backends[id];
    if (!backend || backend.live || !snapshot) return [];
    const pinnedIndex = plan.provenance?.indexes.find(
      (index) => index.backend === id && index.snapshot === snapshot,
    )?.id;
    return {
      id,
      pinnedIndex,
      backend,
      snapshot,
      storage,
      root,
      isolation: isolationOf(plan),
      hidden: plan.hidden,
    };
  });
}
