import { Leases } from '../../storage/runs/leases.js';
import type { RunState, RunStore } from '../../storage/runs/run-store.js';

/** How long a run that has just started or resumed is given to take its first lease. */
const STARTING_MS = 60_000;

/**
 * Whether the store calls a run `running` while no process holds a lease on it. Its worker may have died, or it may be
 * paused or in a long step that needs no lease. Only Temporal knows which, and the viewer does not ask it.
 */
export async function isIdle(run: RunStore, { status, at }: RunState): Promise<boolean> {
  if (status !== 'running' || Date.now() - Date.parse(at) < STARTING_MS) return false;

  // `Leases` gives up on a holder that it has watched for some seconds. A new one goes only by the process and the
  // lease's age, so a worker between two attempts still counts.
  const leases = new Leases(run);
  const holders = await run.store.list(run.key('leases'));
  const alive = await Promise.all(holders.map((holder) => leases.isAlive(holder)));
  return !alive.includes(true);
}
