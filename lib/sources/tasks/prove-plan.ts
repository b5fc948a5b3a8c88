import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { allFinished } from '../../base/lists.js';
import { assayVersion } from '../../base/package-paths.js';
import { progressCounter } from '../../base/slow-work.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { Project } from '../../storage/project/project.js';
import { getJson } from '../../storage/store/store.js';
import type { OnNote } from '../source.js';
import {
  placeInPlan,
  requireWorkspaces,
  workspaceFromStorage,
  type WorkspacePlace,
} from './check/workspace.js';
import { taskKeySchema, type Check, type TaskKey } from './key.js';
import { proveCheck, type CheckDefect } from './proof.js';
import { fieldError, readSpec } from './spec.js';
import { SHIPPED_TASKS } from './tiers.js';

/**
 * Unless its spec lists the tests, only a proof that takes longer than this is kept. Quicker ones are repeated for each
 * run, since the software installed on the host may have changed.
 */
const WORTH_KEEPING_MS = 10_000;

const keptSchema = z.object({ schema_version: z.literal(1), tests: z.array(z.string()) });

async function refusal(project: Project, { source }: Plan, item: Item, key: TaskKey, flaw: CheckDefect) {
  const folder = source.file === undefined ? SHIPPED_TASKS : join(project.root, source.file);
  const spec = await readSpec(join(folder, source.kind === 'tier' ? item.cls : '', key.spec));
  return fieldError(spec, flaw.field, `${flaw.problem}. ${flaw.advice}\n${flaw.output}`.trim());
}

/** The proof of a spec that lists its tests holds for any set-up, since a set has too many to prove for each edit. */
function proofName({ config }: Project, key: TaskKey, place: WorkspacePlace): string {
  const where = key.check?.failToPass
    ? [place.isolation, place.packages, place.environment?.image?.id, config.environment, config.sandbox]
    : place;
  return `proofs/${contentKey([key, where, process.version, assayVersion()])}.json`;
}

export async function keepProof(
  project: Project,
  key: TaskKey,
  place: WorkspacePlace,
  tests: string[],
): Promise<void> {
  await project.store.create(proofName(project, key, place), JSON.stringify({ schema_version: 1, tests }));
}

const listsTests = (item: Item) => taskKeySchema.parse(item.key).check?.failToPass !== undefined;

async function provedTests(
  project: Project,
  plan: Plan,
  item: Item,
  key: TaskKey,
  check: Check,
): Promise<string[]> {
  const place = placeInPlan(project, plan, item);
  const kept = await getJson(project.store, proofName(project, key, place), keptSchema);
  // The first task that lists its tests is always proved again, which shows that the toolchain still works.
  const isSample = listsTests(item) && item === plan.items.find(listsTests);
  if (kept && !isSample) return kept.tests;

  const started = performance.now();
  const proof = await proveCheck(key, check, {
    workspace: workspaceFromStorage(project, place),
    seconds: key.seconds,
  });
  if ('flaw' in proof) throw await refusal(project, plan, item, key, proof.flaw);

  const isSlow = performance.now() - started > WORTH_KEEPING_MS;
  if (listsTests(item) || isSlow) await keepProof(project, key, place, proof.tests);
  return proof.tests;
}

async function proved(project: Project, plan: Plan, item: Item): Promise<Item> {
  const key = taskKeySchema.parse(item.key);
  if (!key.check) return item;

  const tests = await provedTests(project, plan, item, key, key.check);
  return { ...item, key: { ...key, check: { ...key.check, tests } } };
}

/**
 * Verifies that each task's check passes on its solution and fails with no change, and throws if one does not.
 * Returns the plan with the tests that each check must pass filled in.
 */
export async function proveTasks(project: Project, plan: Plan, onNote?: OnNote): Promise<Plan> {
  requireWorkspaces(project, plan);

  if (plan.items.some(({ key }) => taskKeySchema.parse(key).check))
    onNote?.("Checking that each task's tests fail before its solution and pass after it…");
  const countOne = progressCounter('Checks', plan.items.length, onNote);

  // Wait for every proof before reporting a flaw, so that no sandbox is left behind.
  const limit = pLimit(availableParallelism());
  const proofs = plan.items.map((item) => limit(() => proved(project, plan, item).finally(countOne)));
  return { ...plan, items: await allFinished(proofs) };
}
