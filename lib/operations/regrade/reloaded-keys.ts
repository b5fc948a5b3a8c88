import { resolve } from 'node:path';
import { InputError } from '../../base/input-error.js';
import type { Item } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import { graderFor } from '../../sources/graders.js';
import { asksJudgeAlike } from '../../sources/questions/judge.js';
import { loadSet } from '../../sources/questions/load.js';
import type { Project } from '../../storage/project/project.js';

export interface HeldBack {
  id: string;
  reason: string;
}

export interface ReloadedKeys {
  /** The plan's items, each with today's key unless it is held back. */
  items: Item[];
  heldBack: HeldBack[];
}

function reasonToHold(asked: Item, now: Item, rejudge: boolean): string | undefined {
  if (now.prompt !== asked.prompt)
    return 'its prompt has changed, so the stored answers are to another question';

  const needsJudge = graderFor(now).judging(now) === 'required' && !asksJudgeAlike(asked, now);
  return needsJudge && !rejudge ? 'only the judge can apply its new rubric; give --rejudge' : undefined;
}

/** Reads a run's question set again. The keys of tasks and datasets stay as they were planned. */
export async function reloadKeys(
  project: Project,
  plan: Plan,
  options: { set?: string; rejudge?: boolean },
): Promise<ReloadedKeys> {
  const { kind, file } = plan.source;
  if ((kind !== 'set' && kind !== 'answers') || file === undefined) {
    if (options.set === undefined) return { items: plan.items, heldBack: [] };
    throw new InputError(`Run ${plan.id} is of a ${kind}, not a question set. Leave out --set.`);
  }

  const loaded = await loadSet(project, options.set ?? resolve(project.root, file));
  const current = new Map(loaded.items.map((item) => [item.id, item]));
  const heldBack: HeldBack[] = [];

  const items = plan.items.map((asked) => {
    const now = current.get(asked.id);
    const reason = now
      ? reasonToHold(asked, now, options.rejudge ?? false)
      : 'it is disabled or gone from the set';
    if (reason !== undefined) heldBack.push({ id: asked.id, reason });

    return now && reason === undefined ? { ...asked, key: now.key } : asked;
  });
  return { items, heldBack };
}
