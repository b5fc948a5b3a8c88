import { InputError, suggest } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';
import { everyBehaviour } from '../../domain/behaviour.js';
import { REPOSITORY_SUBJECT, type LoadedItems } from '../../domain/item.js';
import { DEFAULT_BASELINE_REPS, type Plan } from '../../domain/plan.js';
import { checkCellCount, type RunOptions } from '../../domain/run-options.js';
import { filingWarnings } from '../../results/records/filing.js';
import { provenanceOf } from '../../results/records/provenance.js';
import { detectSource, graderFor, withDefaultSet } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import type { Probe } from '../cell/first-request.js';
import { knownArms, type ResolvedArm } from './arms.js';
import { checkBackends } from './backend-checks.js';
import { behavioursFor, checkBehaviours, withTracedHooks } from './behaviours/plan-behaviours.js';
import { chooseArms } from './choose-arms.js';
import { backendsOf, draftPlan } from './draft.js';
import { planGroups } from './groups.js';
import { writtenTokenWarnings } from './live-backends.js';
import { planModels } from './run-models.js';
import { itemWarnings, selectItems } from './select-items.js';
import { checkSetup, SetupFaults } from './setup/checks.js';
import { planOtherModels } from './setup/other-models.js';
import { uncommittedWarnings } from './uncommitted.js';

const DEFAULT_REPS = 3;

/** Only items about the repository need it to have a commit. */
async function pinCommit(project: Project, loaded: LoadedItems, options: RunOptions): Promise<string | null> {
  if (options.commit) return resolveCommit(project.root, options.commit, '--commit');

  const head = resolveCommit(project.root, 'HEAD');
  return loaded.items.some(({ subject }) => subject === REPOSITORY_SUBJECT) ? head : head.catch(() => null);
}

/** The predictions about this run's arms. One about an arm that exists nowhere is a mistake. */
function predictionsFor(project: Project, arms: ResolvedArm[]): Plan['predictions'] {
  const known = knownArms(project);
  const isInRun = (name: string) => arms.some(({ id }) => id === name);

  return project.config.predictions.filter(({ a, b }, index) => {
    const unknown = [a, b].find((arm) => !known.includes(arm));
    if (unknown === undefined) return isInRun(a) && isInRun(b);
    throw project.errorAt(
      ['predictions', index],
      `unknown arm "${unknown}".\n${suggest(unknown, known, 'arms')}`,
    );
  });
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
  given: RunOptions,
  onNote?: (message: string) => void,
): Promise<{ plan: Plan; sourceCapUsd?: number }> {
  const options = withDefaultSet(given, project, onNote);
  const source = detectSource(options, project);
  const loaded = selectItems(await source.load(project, options, onNote), options);
  const { items } = loaded;
  const commit = await pinCommit(project, loaded, options);

  const chosen = await chooseArms(project, loaded, options, commit);
  if (chosen.noEffect) {
    const { planWithoutEffect } = await import('./no-effect.js');
    const empty = await planWithoutEffect({ project, loaded, commit, chosen, options, onNote });
    if (empty) return { plan: empty };
  }

  const paired = await planGroups(project, chosen.arms, options, loaded);
  const configured = await behavioursFor(project, loaded, options);
  const behaviours = configured.length > 0 ? configured.map(({ behaviour }) => behaviour) : undefined;
  const allBehaviours = everyBehaviour({ behaviours, items });
  const arms = chosen.arms
    .filter(({ id }) => paired.groups.some(({ arm }) => arm === id))
    .map((arm) => withTracedHooks(arm, allBehaviours));
  const reps = options.reps ?? loaded.defaults?.reps ?? project.config.defaults.reps ?? DEFAULT_REPS;
  checkSize(items.length * paired.groups.length * reps, options);

  const warnings = [...(loaded.warnings ?? []), ...itemWarnings(source, items, options)];
  const faults = new SetupFaults();
  warnings.push(...arms.flatMap((arm) => checkSetup(project, arm, options, faults.add)));
  faults.refuseAny();

  const backends = await backendsOf(project, arms, loaded);
  const groups = await planOtherModels(project, paired, arms, options.login ?? false);
  const models = await planModels(project, { ...groups, items, behaviours, backends, arms }, options, onNote);
  const parts = { ...groups, ...models, backends, warnings: [...groups.warnings, ...models.warnings] };

  const draft: Plan = {
    ...(await draftPlan({ project, loaded, commit, arms, options, onNote }, chosen, parts)),
    reps,
    behaviours,
    predictions: predictionsFor(project, arms),
    baselineReps: options.baseline === false ? 0 : (options.baselineReps ?? DEFAULT_BASELINE_REPS),
    login: options.login ?? false,
    untilDecided: options.untilDecided ?? false,
  };

  const measuresHead =
    commit !== null &&
    !options.commit &&
    !source.traits.measuresSystem &&
    (loaded.tested?.isInProject ?? true);
  if (measuresHead)
    warnings.push(...(await uncommittedWarnings(project, loaded, arms, Object.values(backends))));

  let plan = await checkBackends(project, { ...draft, provenance: await provenanceOf(project, draft) });
  let probes = new Map<string, Probe>();
  if (Object.values(plan.arms).some(({ native, servers }) => native ?? servers)) {
    const { checkGroups } = await import('./setup/check-groups.js');
    const settings = { project, plan, arms, options, onFault: faults.add, runsScripts: true, onNote };
    ({ plan, probes } = await checkGroups(settings));
    faults.refuseAny();
  }

  const isDerived = chosen.reference !== undefined;
  plan = await checkBehaviours(project, plan, configured, { probes, isDerived });
  plan = (await source.prove?.(project, plan, onNote)) ?? plan;
  if (items.some((item) => graderFor(item).inPlace)) {
    const { tryChecks } = await import('./try-checks.js');
    warnings.push(...(await tryChecks(project, plan, options, onNote)));
  }

  warnings.push(...faults.warnings, ...writtenTokenWarnings(backends), ...filingWarnings(plan, process.env));
  return {
    plan: { ...plan, warnings: [...new Set([...plan.warnings, ...warnings])] },
    sourceCapUsd: loaded.defaults?.budgetUsd,
  };
}
