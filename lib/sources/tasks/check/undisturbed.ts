import type { Disturbance } from '../../../domain/disturbance.js';
import { awaitSoundHost, HostFault } from '../../../runtime/sandbox/host/watch.js';
import type { CheckContext, CheckRun } from './command.js';

const MOST_TRIES = 3;

/**
 * Repeats a run that did not pass while the host disturbed it, and throws if the host keeps doing so. A disturbance
 * that the code under test can cause, such as a kill, is put down to that code once it happens twice in a row.
 */
export async function undisturbed<Run extends CheckRun>(
  { signal }: CheckContext,
  run: () => Promise<Run>,
): Promise<Run> {
  let before: Disturbance | undefined;

  for (let tries = 1; ; tries++) {
    await awaitSoundHost(signal);
    const ran = await run();
    const { disturbance } = ran;
    if (ran.ending === 'passed' || !disturbance) return ran;
    if (!disturbance.isCertain && (disturbance.kind === before?.kind || tries === MOST_TRIES)) return ran;

    if (tries === MOST_TRIES) throw new HostFault(`The check could not run properly. ${disturbance.reason}`);
    before = disturbance;
  }
}
