import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { assayVersion } from '../../base/package-paths.js';
import { counted } from '../../base/wording.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { Project } from '../../storage/project/project.js';
import { getJson } from '../../storage/store/store.js';
import { leftOutCaveats, refusalOf } from '../selection.js';
import type { OnNote } from '../source.js';
import { placeInPlan, requireWorkspaces, workspaceFromStorage } from '../tasks/check/workspace.js';
import { evaluate, EVALUATION_SECONDS } from './evaluate.js';
import { sweKeySchema } from './key.js';
import { allFinished } from '../../base/lists.js';

const keptSchema = z.object({ schema_version: z.literal(1) });

interface Flaw {
  id: string;
  reason: string;
  output: string;
}

/** A proof is kept, but the first row is always proved again, which shows that the toolchain still works. */
async function flawOf(project: Project, plan: Plan, item: Item): Promise<Flaw[]> {
  const { id } = item;
  const key = sweKeySchema.parse(item.key);
  const place = placeInPlan(project, plan, item);
  const name = `proofs/${contentKey([key, place.isolation, place.environment, assayVersion()])}.json`;
  if (item !== plan.items[0] && (await getJson(project.store, name, keptSchema))) return [];

  const trial = { workspace: workspaceFromStorage(project, place), seconds: EVALUATION_SECONDS };
  const solved = await evaluate(key, 'solution', trial).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const [summary = '', ...output] = error.message.split('\n');
    return { ending: 'failed', summary: summary.replace(/\.$/, ''), output: output.join('\n') };
  });
  if (solved.ending !== 'passed')
    return [
      { id, reason: `is not resolved here by its own patch: ${solved.summary}`, output: solved.output },
    ];
  if ((await evaluate(key, [], trial)).ending === 'passed')
    return [{ id, reason: 'is resolved with no change', output: '' }];

  await project.store.create(name, JSON.stringify({ schema_version: 1 }));
  return [];
}

/** Leaves out each row that its own patch does not resolve here, or that needs no patch. It throws if none is left. */
export async function proveRows(project: Project, plan: Plan, onNote?: OnNote): Promise<Plan> {
  requireWorkspaces(project, plan);
  onNote?.(`Proving ${counted(plan.items.length, 'row')} with and without the patch…`);

  const limit = pLimit(availableParallelism());
  const proofs = plan.items.map((item) => limit(() => flawOf(project, plan, item)));
  const flaws = (await allFinished(proofs)).flat();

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
