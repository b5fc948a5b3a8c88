import { STALL_MS, STALLED_SHARE } from '../sandbox/host/watch.js';
import type { AgentClock } from './clock.js';

const TICK_MS = 100;

export interface Timing {
  elapsedMs: number;
  /** The time lost to stalls; 0 when it is too little to matter. */
  stalledMs: number;
}

export interface Deadline {
  passed: AbortSignal;
  stop(): Timing;
}

/** Watches an attempt's time limit on the agent's clock, and detects host stalls by how late a timer fires. */
export function watchDeadline(clock: AgentClock, timeoutMs: number): Deadline {
  const controller = new AbortController();
  const startedMs = clock.nowMs();
  // This uses the wall clock, because the monotonic one stops while a machine sleeps.
  let lastTick = Date.now();
  let stalledMs = 0;
  let wasLate = false;

  function noteDrift(): boolean {
    const driftMs = Date.now() - lastTick - TICK_MS;
    lastTick = Date.now();
    if (driftMs < STALL_MS) return false;

    stalledMs += driftMs;
    return true;
  }

  const timer = setInterval(() => {
    const isLate = noteDrift();
    // An agent may have finished during the stall, so its output gets one tick to arrive.
    const isWaking = isLate && !wasLate;
    wasLate = isLate;
    if (!isWaking && clock.nowMs() - startedMs >= timeoutMs) controller.abort();
  }, TICK_MS);

  return {
    passed: controller.signal,
    stop() {
      clearInterval(timer);
      noteDrift();
      return {
        elapsedMs: clock.nowMs() - startedMs,
        stalledMs: stalledMs >= timeoutMs * STALLED_SHARE ? stalledMs : 0,
      };
    },
  };
}
