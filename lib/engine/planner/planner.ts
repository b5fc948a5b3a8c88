import { contentKey } from '../../base/hash.js';
import { InputError, suggest } from '../../base/input-error.js';
import { assayVersion } from '../../base/package-paths.js';
import { resolveCommit } from '../../base/repository.js';
import type { Backend } from '../../domain/config.js';
import { REPOSITORY_SUBJECT, type LoadedItems } from '../../domain/item.js';
import {
  DEFAULT_BASELINE_REPS,
  PLAN_VERSION,
  planSchema,
  type Plan,
  type PlannedArm,
} from '../../domain/plan.js';
import { checkCellCount, type RunOptions } from '../../domain/run-options.js';
import { filingWarnings } from '../../results/records/filing.js';
import { provenanceOf } from '../../results/records/provenance.js';
import { alwaysExcluded, hiddenPaths, isSetupFile } from '../../runtime/sandbox/exclusions.js';
import { systemFor } from '../../sources/datasets/system.js';
import { detectSource } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import { shippedConfig } from '../../storage/project/shipped.js';
import { newRunId } from '../../storage/runs/runs.js';
import { BASE_ARM } from './against.js';
import { runArmChecks } from './arm-checks.js';
import { referenceOf, type ResolvedArm } from './arms.js';
import { checkBackends, withCodeHash } from './backend-checks.js';
import { chooseArms } from './choose-arms.js';
import { confine } from './confine.js';
import { planGroups } from './groups.js';
import { planModels } from './run-models.js';
import { itemWarnings, selectItems } from './select-items.js';
import type { ArmSnapshots } from './snapshots.js';
import { unmeasuredPaths } from './uncommitted.js';

const DEFAULTS = { reps: 3, timeoutMs: 600_000, maxAttempts: 1, continuationBudget: 0 };

/** Only items about the repository need it to have a commit. */
async function pinCommit(project: Project, loaded: LoadedItems, options: RunOptions): Promise<string | null> {
  if (options.commit) return resolveCommit(project.root, options.commit, '--commit');

  const head = resolveCommit(project.root, 'HEAD');
  return loaded.items.some(({ subject }) => subject === REPOSITORY_SUBJECT) ? head : head.catch(() => null);
}

async function uncommittedWarning(
  project: Project,
  loaded: LoadedItems,
  options: RunOptions,
  backends: Backend[],
): Promise<string[]> {
  const isExcluded = alwaysExcluded(project, loaded.keyPaths);
  const isUnseen = (path: string) => !isExcluded(path) && !(options.against && isSetupFile(path));

  const [first, ...others] = (await unmeasuredPaths(project.root, backends)).filter(isUnseen);
  if (first === undefined) return [];
  return [
    `Uncommitted changes are not measured: ${first}${others.length > 0 ? ` and ${others.length} more` : ''}.`,
  ];
}

/** The predictions about this run's arms. One about an arm that exists nowhere is a mistake. */
function predictionsFor(project: Project, arms: string[]): Plan['predictions'] {
  const known = [...Object.keys(project.config.arms ?? shippedConfig().arms ?? {}), BASE_ARM, 'current'];

  return project.config.predictions.filter(({ a, b }, index) => {
    const unknown = [a, b].find((arm) => !known.includes(arm));
    if (unknown === undefined) return arms.includes(a) && arms.includes(b);
    throw project.errorAt(
      ['predictions', index],
      `unknown arm "${unknown}".\n${suggest(unknown, known, 'arms')}`,
    );
  });
}

function plannedArm(
  { config: { defaults } }: Project,
  arm: ResolvedArm,
  snapshots: ArmSnapshots,
): PlannedArm {
  return {
    label: arm.label,
    lacks: arm.lacks,
    tools: arm.tools,
    backends: Object.keys(arm.backends),
    instructions: arm.instructions ?? false,
    toolSearch: arm.toolSearch ?? false,
    effort: arm.effort,
    timeoutMs: arm.timeoutMs ?? defaults.timeoutMs ?? DEFAULTS.timeoutMs,
    maxAttempts: arm.maxAttempts ?? defaults.maxAttempts ?? DEFAULTS.maxAttempts,
    continuationBudget: arm.continuationBudget ?? defaults.continuationBudget ?? DEFAULTS.continuationBudget,
    ...snapshots,
  };
}

function checkSize(cells: number, { maxCells, allowPartial }: RunOptions): void {
  checkCellCount(cells);
  if (maxCells === undefined || cells <= maxCells || allowPartial) return;
  throw new InputError(
    `This run has ${cells} cells, and --max-cells is ${maxCells}. Narrow it with --limit, --only or --reps, or give --allow-partial to stop there.`,
  );
}

/** Validates everything, stores the snapshots and checks each provider, agent and backend. It spends nothing. */
export async function planRun(
  project: Project,
  options: RunOptions,
  onNote?: (message: string) => void,
): Promise<{ plan: Plan; sourceCapUsd?: number }> {
  const source = detectSource(options);
  const loaded = selectItems(await source.load(project, options, onNote), options);
  const { items } = loaded;
  const commit = await pinCommit(project, loaded, options);

  const chosen = await chooseArms(project, loaded, options, commit);
  const groups = await planGroups(project, chosen.arms, options, loaded);
  const arms = chosen.arms.filter(({ id }) => groups.groups.some(({ arm }) => arm === id));
  const armIds = arms.map(({ id }) => id);

  const reps = options.reps ?? loaded.defaults?.reps ?? project.config.defaults.reps ?? DEFAULTS.reps;
  checkSize(items.length * groups.groups.length * reps, options);

  const backends: Record<string, Backend> = {};
  for (const arm of arms) {
    await runArmChecks(project, arm);
    for (const [id, backend] of Object.entries(arm.backends))
      backends[id] ??= await withCodeHash(
        project,
        id,
        await systemFor(project, ['backends', id], backend, loaded.source),
      );
  }

  const models = await planModels(project, { ...groups, items, backends, arms }, options, onNote);
  const confined = await confine({ ...groups, project, loaded, commit, arms, options, onNote });
  const warnings = [...confined.warnings, ...itemWarnings(source, items, options)];
  if (commit && !options.commit && !source.traits.measuresSystem)
    warnings.push(...(await uncommittedWarning(project, loaded, options, Object.values(backends))));

  const draft = planSchema.parse({
    ...groups,
    ...models,
    schema_version: PLAN_VERSION,
    id: options.runId ?? newRunId(),
    createdAt: new Date().toISOString(),
    assayVersion: assayVersion(),
    source: loaded.source,
    commit,
    items,
    reps,
    reference: chosen.reference ?? referenceOf(project, armIds),
    seed: Number.parseInt(contentKey(items.map(({ id }) => id)).slice(0, 8), 16),
    arms: Object.fromEntries(
      confined.prepared.map(({ arm, snapshots: made }) => [arm.id, plannedArm(project, arm, made)]),
    ),
    backends,
    predictions: predictionsFor(project, armIds),
    margin: project.config.margin,
    baselineReps: options.baseline === false ? 0 : (options.baselineReps ?? DEFAULT_BASELINE_REPS),
    maxOutputTokens: project.config.defaults.maxOutputTokens,
    isolation: confined.isolation,
    environments: confined.environments,
    allowHosts: project.config.sandbox.allowHosts,
    hidden: hiddenPaths(project, loaded.keyPaths),
    login: options.login,
    untilDecided: options.untilDecided,
    warnings: [...new Set([...chosen.warnings, ...groups.warnings, ...models.warnings, ...warnings])],
    options,
  });

  const checked = await checkBackends(project, { ...draft, provenance: await provenanceOf(project, draft) });
  const plan = (await source.prove?.(project, checked, onNote)) ?? checked;
  return {
    plan: { ...plan, warnings: [...plan.warnings, ...filingWarnings(plan, process.env)] },
    sourceCapUsd: loaded.defaults?.budgetUsd,
  };
}
