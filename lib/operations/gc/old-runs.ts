import { InputError } from '../../base/input-error.js';
import { isBeingDeleted } from '../../storage/runs/deletion.js';
import type { RunStore, Storage } from '../../storage/runs/run-store.js';
import { listRuns, runsIn } from '../../storage/runs/runs.js';

/** Whether Temporal has the run, or one of its cells, open. Null when there is no service to ask. */
export type IsOpen = (run: string) => Promise<boolean | null>;

export interface Kept {
  name: string;
  reason: string;
}

async function reasonToKeep(run: RunStore, inUse: Set<string>, isOpen: IsOpen): Promise<string | null> {
  if (inUse.has(`runs/${run.id}`)) return 'a command is using it.';

  const open = await isOpen(run.id);
  const mayBeOpen = open ?? (await run.state()).status === 'running';
  return mayBeOpen ? `it ${open ? 'is' : 'may be'} open. "assay cancel ${run.id}" closes it.` : null;
}

/** The runs to delete: those that last ended before `cutoff`, and any whose deletion was cut short. */
export async function chooseRuns(
  storage: Storage,
  cutoff: number | null,
  inUse: Set<string>,
  isOpen: IsOpen,
) {
  const doomed: RunStore[] = [];
  const kept: Kept[] = [];
  const keepUnreadable = (id: string, error: InputError) =>
    void kept.push({ name: `run ${id}`, reason: `its age is unknown. ${error.message}` });

  for (const run of await runsIn(storage)) {
    if (await isBeingDeleted(run)) doomed.push(run);
  }
  if (cutoff === null) return { doomed, kept };

  for (const run of await listRuns(storage, keepUnreadable)) {
    try {
      if (!(Date.parse((await run.state()).at) < cutoff)) continue;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      keepUnreadable(run.id, error);
      continue;
    }

    const reason = await reasonToKeep(run, inUse, isOpen);
    if (reason === null) doomed.push(run);
    else kept.push({ name: `run ${run.id}`, reason });
  }
  return { doomed, kept };
}
