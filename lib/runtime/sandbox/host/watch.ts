import { setTimeout as sleep } from 'node:timers/promises';
import { scratchRoot } from '../../../base/folders.js';
import { InputError } from '../../../base/input-error.js';
import { known } from '../../../base/lists.js';
import type { Disturbance } from '../../../domain/disturbance.js';
import { DiskWatch, fullDisk } from './disk.js';
import { familyOf } from './family.js';
import { changedInstall, installState } from './install.js';
import { KILLED_PROCESS, signsIn } from './signs.js';

const TICK_MS = 50;
const LIST_PROCESSES_MS = 500;
/** A timer this late means that the host was short of CPU or asleep, not merely busy. */
export const STALL_MS = 1500;
/** A stall matters once it has taken this share of a time limit. */
export const STALLED_SHARE = 0.1;
const PATIENCE_MS = 5000;

/** The host, or Assay itself, kept a command from running properly. It says nothing about the agent. */
export class HostFault extends InputError {}

export interface HostWatch {
  /** `messages` is where the command prints its errors. `isKilled` is true when a signal from elsewhere ended it. */
  end(messages: string, isKilled: boolean): Promise<Disturbance[]>;
}

function pause(kind: 'stall' | 'stop', what: string, ms: number): Disturbance | null {
  if (ms === 0) return null;
  return { kind, reason: `${what} for ${(ms / 1000).toFixed(1)} s.`, isCertain: false, ms };
}

/** Watches the host while the process `pid` runs in the sandbox whose folder is `scratch`. */
export function watchHost(scratch: string, pid: number | undefined): HostWatch {
  const disk = new DiskWatch(scratch);
  const install = installState();
  // This uses the wall clock, because the monotonic one stops while a machine sleeps.
  let lastTick = Date.now();
  let stalledMs = 0;
  let suspendedMs = 0;

  function tick(): void {
    const lateMs = Date.now() - lastTick - TICK_MS;
    lastTick = Date.now();
    if (lateMs >= STALL_MS) stalledMs += lateMs;
    disk.look();
  }

  async function lookAtProcesses(): Promise<void> {
    if (pid === undefined) return;
    if ((await familyOf(pid)).some(({ state }) => state.startsWith('T'))) suspendedMs += LIST_PROCESSES_MS;
  }

  const timers = [setInterval(tick, TICK_MS), setInterval(() => void lookAtProcesses(), LIST_PROCESSES_MS)];

  return {
    async end(messages, isKilled) {
      for (const timer of timers) clearInterval(timer);
      tick();
      const { found, isOwnDoing } = await disk.end();

      return known([
        found,
        changedInstall(install),
        isKilled ? KILLED_PROCESS : null,
        ...signsIn(messages).filter(({ kind }) => kind !== 'disk' || !isOwnDoing),
        pause('stall', 'The host was starved or asleep', stalledMs),
        pause('stop', 'A process was suspended', suspendedMs),
      ]);
    },
  };
}

/** Waits a little for a full disk or a rebuild to pass, and throws if it does not. Nothing should start before that. */
export async function awaitSoundHost(signal?: AbortSignal): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;

  for (;;) {
    const found = fullDisk(await scratchRoot()) ?? changedInstall();
    if (!found) return;
    if (performance.now() > deadline) throw new HostFault(found.reason);
    await sleep(TICK_MS, undefined, { signal });
  }
}
