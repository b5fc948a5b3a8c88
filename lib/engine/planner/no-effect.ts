import { uniq } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import type { LoadedItems } from '../../domain/item.js';
import { planSchema, type Plan } from '../../domain/plan.js';
import { planHeader } from './draft.js';
import { planRehearsal, type RehearsalRequest } from './rehearsal.js';
import { checkSetup } from './setup/checks.js';

type Request = Pick<RehearsalRequest, 'project' | 'chosen' | 'options' | 'onNote'> & {
  commit: string | null;
  loaded: LoadedItems;
};

/**
 * Whether a real agent's first request has a changed component after all, as it may in a version that Assay does not
 * know. An agent that cannot be started shows nothing.
 */
async function isSentAnyway({ commit, loaded, ...request }: Request): Promise<boolean> {
  const { changes = [] } = request.chosen;
  const isAboutFolder = loaded.items.some(({ subject }) => loaded.subjects[subject]?.kind === 'folder');
  if (commit === null || changes.length === 0 || isAboutFolder) return false;

  try {
    const settings = {
      ...request,
      commit,
      keyPaths: loaded.keyPaths,
      installs: false,
      onFault: () => undefined,
    };
    const { plan, trials, modelOf } = await planRehearsal(settings);

    for (const group of plan.groups) {
      const { changeSeen } = await trials.start(group, modelOf(group));
      if (changeSeen) return true;
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return false;
}

/** The plan of a run with no cells, if nothing that differs between its arms can affect their agents. */
export async function planWithoutEffect(request: Request): Promise<Plan | null> {
  const { project, chosen, options } = request;
  if (chosen.noEffect === undefined || (await isSentAnyway(request))) return null;

  const faults: string[] = [];
  const warnings = chosen.arms.flatMap((arm) =>
    checkSetup(project, arm, options, (_arm, _name, { message }) => faults.push(message)),
  );

  return planSchema.parse({
    ...chosen,
    ...planHeader(request),
    items: [],
    groups: [],
    arms: {},
    reps: 0,
    warnings: uniq([...chosen.warnings, ...warnings, ...faults]),
  });
}
