import { availableParallelism } from 'node:os';
import { difference } from 'es-toolkit';
import pLimit from 'p-limit';
import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { allFinished, known } from '../../base/lists.js';
import { assayVersion } from '../../base/package-paths.js';
import { counted } from '../../base/wording.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { Project } from '../../storage/project/project.js';
import { getJson } from '../../storage/store/store.js';
import { leftOutCaveats, refusalOf, type Unsupported } from '../selection.js';
import type { OnNote } from '../source.js';
import { placeInPlan, requireWorkspaces, workspaceFromStorage } from '../tasks/check/workspace.js';
import { evaluate, EVALUATION_SECONDS } from './evaluate.js';
import { sweKeySchema } from './key.js';

const keptSchema = z.object({ schema_version: z.literal(1) });

interface Flaw extends Unsupported {
  output: string;
}

function proofName(project: Project, plan: Plan, item: Item): string {
  const { isolation, environment } = placeInPlan(project, plan, item);
  return `proofs/${contentKey([sweKeySchema.parse(item.key), isolation, environment, assayVersion()])}.json`;
}

/** Null for a sound row, whose proof is then kept. */
async function flawOf(project: Project, plan: Plan, item: Item): Promise<Flaw | null> {
  const { id } = item;
  const key = sweKeySchema.parse(item.key);
  const workspace = workspaceFromStorage(project, placeInPlan(project, plan, item));
  const trial = { workspace, seconds: EVALUATION_SECONDS };

  const { ending, summary, output } = await evaluate(key, 'solution', trial);
  if (ending !== 'passed') return { id, reason: `is not resolved here by its own patch: ${summary}`, output };
  if ((await evaluate(key, [], trial)).ending === 'passed')
    return { id, reason: 'is resolved with no change', output: '' };

  await project.store.create(proofName(project, plan, item), JSON.stringify({ schema_version: 1 }));
  return null;
}

/**
 * Of the rows that have a kept proof, the first is proved again to show that the toolchain still works. If it fails,
 * the others are proved again too, since they could otherwise fail whatever an agent did.
 */
async function flawsIn(project: Project, plan: Plan): Promise<Flaw[]> {
  const limit = pLimit(availableParallelism());
  const prove = async (items: Item[]) =>
    known(await allFinished(items.map((item) => limit(() => flawOf(project, plan, item)))));

  const kept = await Promise.all(
    plan.items.map((item) => limit(() => getJson(project.store, proofName(project, plan, item), keptSchema))),
  );
  const [sample, ...trusted] = plan.items.filter((_item, index) => kept[index]);

  const flaws = await prove(difference(plan.items, trusted));
  return flaws.some(({ id }) => id === sample?.id) ? [...flaws, ...(await prove(trusted))] : flaws;
}

/** Leaves out each row that its own patch does not resolve here, or that needs no patch. It throws if none is left. */
export async function proveRows(project: Project, plan: Plan, onNote?: OnNote): Promise<Plan> {
  requireWorkspaces(project, plan);
  onNote?.(`Proving ${counted(plan.items.length, 'row')} with and without the patch…`);

  const flaws = await flawsIn(project, plan);
  const items = plan.items.filter((item) => !flaws.some(({ id }) => id === item.id));
  if (items.length === 0) {
    const opening =
      'No row can be graded here. Use rows that name an image, or give the project what its tests need in "environment".';
    throw new InputError(
      `${refusalOf(opening, flaws).message}\n${lastLines(flaws[0]?.output ?? '', 12)}`.trim(),
    );
  }

  return { ...plan, items, warnings: [...plan.warnings, ...leftOutCaveats(flaws, items.length, 'row')] };
}
