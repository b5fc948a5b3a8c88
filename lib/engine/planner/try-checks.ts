/**
 * Before an agent is paid, each check that runs in place is tried on a container where nothing has been done. This is
 * not a source's `prove`, because it opens the container as a cell does, and serves any grader that has `inPlace`.
 */
import pLimit from 'p-limit';
import * as z from 'zod';
import { contentKey } from '../../base/hash.js';
import { messageOf } from '../../base/input-error.js';
import { assayVersion } from '../../base/package-paths.js';
import { counted, shortListOf } from '../../base/wording.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import { paysAnAgent } from '../../runtime/agents/agents.js';
import { homeSkillsOf } from '../../runtime/agents/setups.js';
import { refusalOf } from '../../sources/selection.js';
import { graderFor } from '../../sources/table.js';
import type { Project } from '../../storage/project/project.js';
import { getJson } from '../../storage/store/store.js';
import { checkAfresh } from '../cell/in-place/recheck.js';

const AT_A_TIME = 4;

const keptSchema = z.object({ schema_version: z.literal(1), score: z.number() });

/**
 * An item's score with no work done. Scores are stored, but the first item is always tried again, which shows that the
 * network and the engine still work.
 */
async function idleScore(project: Project, plan: Plan, item: Item): Promise<number> {
  const arm = plan.arms[plan.reference];
  const subject = arm?.subjects[item.subject];
  const grading = await graderFor(item).inPlace?.();
  if (!arm || !subject || !grading) throw new Error(`The plan lacks a part of the item "${item.id}".`);

  const name = `proofs/${contentKey([item.key, subject.environment, plan.allowHosts, assayVersion()])}.json`;
  const kept = item === plan.items[0] ? null : await getJson(project.store, name, keptSchema);
  if (kept) return kept.score;

  const { signal } = new AbortController();
  const context = { plan, storage: project, root: project.root, item, arm, subject, signal };
  const { score } = await checkAfresh(context, grading, 0);
  await project.store.create(name, JSON.stringify({ schema_version: 1, score }));
  return score;
}

async function skillWarnings({ items, groups, arms, agents }: Plan): Promise<string[]> {
  const steps = await Promise.all(
    items.map(async (item) => (await graderFor(item).inPlace?.())?.steps(item) ?? []),
  );
  if (!steps.flat().some(({ skills }) => skills !== undefined)) return [];

  const without = groups.filter(
    ({ arm, agent }) => !arms[arm]?.native || !homeSkillsOf(agents[agent]?.kind ?? ''),
  );
  const names = without.map(({ arm, agent }) => `${arm} × ${agent}`);
  return names.length === 0
    ? []
    : [`The tasks' own skills reach only an agent's CLI in a native arm, and so not ${shortListOf(names)}.`];
}

/** Throws if a check gives no result, and otherwise gives the warnings. */
export async function tryChecks(
  project: Project,
  plan: Plan,
  { allowNetwork }: RunOptions,
  onNote?: (message: string) => void,
): Promise<string[]> {
  if (!paysAnAgent(plan)) return [];

  onNote?.(`Trying ${counted(plan.items.length, 'verifier')} with no work done…`);
  const limit = pLimit(AT_A_TIME);
  const tried = await Promise.all(
    plan.items.map((item) =>
      limit(() => idleScore(project, plan, item)).then(
        (score) => ({ id: item.id, score, reason: null }),
        (error: unknown) => ({ id: item.id, score: null, reason: messageOf(error) }),
      ),
    ),
  );

  const failed = tried.flatMap(({ id, reason }) =>
    reason === null ? [] : { id: `${id}:`, reason: reason.split('\n')[0]?.replace(/\.$/, '') ?? '' },
  );
  if (failed.length > 0) {
    const network = allowNetwork ? '' : ' If they download their tools, give --allow-network.';
    const opening = `${counted(failed.length, 'verifier')} gave no reward with no work done, so nothing was spent.${network} Fix them, or leave them out with --except.`;
    throw refusalOf(opening, failed);
  }

  const idle = tried.filter(({ score }) => score === 1).map(({ id }) => id);
  const free =
    idle.length > 0 ? [`With no work done, the verifier gives full marks in ${shortListOf(idle)}.`] : [];
  return [...free, ...(await skillWarnings(plan))];
}
