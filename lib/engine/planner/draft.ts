import { git } from '../../base/git.js';
import { contentKey } from '../../base/hash.js';
import { assayVersion } from '../../base/package-paths.js';
import type { Backend } from '../../domain/config.js';
import type { LoadedItems } from '../../domain/item.js';
import { PLAN_VERSION, planSchema, type Plan, type PlannedArm } from '../../domain/plan.js';
import { hiddenPaths } from '../../runtime/sandbox/exclusions.js';
import { systemFor } from '../../sources/datasets/system.js';
import type { Project } from '../../storage/project/project.js';
import { newRunId } from '../../storage/runs/runs.js';
import { runArmChecks } from './arm-checks.js';
import { referenceOf, type ResolvedArm } from './arms.js';
import { withCodeHash } from './backend-checks.js';
import type { Choice } from './choice.js';
import { confine, type ConfineRequest } from './confine.js';
import type { Groups } from './groups.js';
import { plannedSetup } from './setup/planned-setup.js';
import type { ArmSnapshots } from './snapshots.js';

export const DEFAULT_TIMEOUT_MS = 600_000;

function plannedArm(
  { config: { defaults } }: Project,
  arm: ResolvedArm,
  { home, ...snapshots }: ArmSnapshots,
): PlannedArm {
  return {
    label: arm.label,
    lacks: arm.lacks,
    tools: arm.tools,
    backends: Object.keys(arm.backends),
    instructions: arm.instructions ?? false,
    toolSearch: arm.toolSearch ?? false,
    effort: arm.effort,
    timeoutMs: arm.timeoutMs ?? defaults.timeoutMs ?? DEFAULT_TIMEOUT_MS,
    maxAttempts: arm.maxAttempts ?? defaults.maxAttempts ?? 1,
    continuationBudget: arm.continuationBudget ?? defaults.continuationBudget ?? 0,
    ...snapshots,
    ...plannedSetup(arm, home),
  };
}

/** Runs each arm's own checks, and gives the backends of them all. */
export async function backendsOf(
  project: Project,
  arms: ResolvedArm[],
  { source }: LoadedItems,
): Promise<Record<string, Backend>> {
  const backends: Record<string, Backend> = {};

  for (const arm of arms) {
    await runArmChecks(project, arm);
    for (const [id, backend] of Object.entries(arm.backends)) {
      backends[id] ??= await withCodeHash(
        project,
        id,
        await systemFor(project, ['backends', id], backend, source),
      );
    }
  }
  return backends;
}

/** Null for a detached head. */
function branchOf({ root }: Project): Promise<string | null> {
  return git(root, ['symbolic-ref', '--quiet', 'HEAD']).then(
    (ref) => ref.replace('refs/heads/', '') || null,
    () => null,
  );
}

/** The fields that every new plan has, with or without cells. */
export function planHeader({
  loaded,
  commit,
  options,
}: Pick<ConfineRequest, 'loaded' | 'commit' | 'options'>) {
  return {
    schema_version: PLAN_VERSION,
    id: options.runId ?? newRunId(),
    createdAt: new Date().toISOString(),
    assayVersion: assayVersion(),
    source: loaded.source,
    commit,
    options,
  };
}

/** Stores the arms' snapshots and environments, and gives a plan of one repetition that nothing has been tried on. */
export async function draftPlan(
  request: Omit<ConfineRequest, 'agents' | 'groups'>,
  chosen: Choice,
  parts: Groups & Pick<Plan, 'backends'>,
): Promise<Plan> {
  const { project, loaded, commit, arms } = request;
  const confined = await confine({ ...parts, ...request });

  return planSchema.parse({
    ...parts,
    ...planHeader(request),
    branch: commit && arms.some(({ instructions }) => instructions) ? await branchOf(project) : undefined,
    changes: chosen.changes,
    neverLoaded: chosen.neverLoaded,
    items: loaded.items,
    reps: 1,
    reference: chosen.reference ?? referenceOf(project, arms),
    seed: Number.parseInt(contentKey(loaded.items.map(({ id }) => id)).slice(0, 8), 16),
    arms: Object.fromEntries(
      confined.prepared.map(({ arm, snapshots }) => [arm.id, plannedArm(project, arm, snapshots)]),
    ),
    margin: project.config.margin,
    maxOutputTokens: project.config.defaults.maxOutputTokens,
    isolation: confined.isolation,
    environments: confined.environments,
    allowHosts: project.config.sandbox.allowHosts,
    hidden: hiddenPaths(project, loaded.keyPaths),
    warnings: [...chosen.warnings, ...parts.warnings, ...confined.warnings],
  });
}
