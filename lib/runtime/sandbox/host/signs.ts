import { constants } from 'node:os';
import { NO_SPACE } from '../../../base/full-disk.js';
import type { Disturbance } from '../../../domain/disturbance.js';

/** The signals that an operator, a shutdown or an out-of-memory killer sends. A crash is the program's own. */
const OUTSIDE_SIGNALS = ['SIGKILL', 'SIGTERM', 'SIGHUP', 'SIGINT'] as const;

/** How shells, Node, Go, Python and make report a child that got SIGKILL. */
const KILLED_CHILD = /\bKilled\b|\bSIGKILL\b|signal: killed|(code|status|Error):? 137\b/;

export const KILLED_PROCESS: Disturbance = {
  kind: 'kill',
  reason: 'A process was killed, as happens when the host runs out of memory.',
  isCertain: false,
};

/** Whether an exit code, which is null after a signal, says that the process was killed. */
export function wasKilled(exitCode: number | null): boolean {
  return exitCode === null || OUTSIDE_SIGNALS.some((name) => exitCode === 128 + constants.signals[name]);
}

/** What a program's messages say of a killed child or a full disk, which may have passed too quickly to be seen. */
export function signsIn(messages: string): Disturbance[] {
  const noSpace: Disturbance = { kind: 'disk', reason: 'A write found the disk full.', isCertain: false };
  return [
    ...(KILLED_CHILD.test(messages) ? [KILLED_PROCESS] : []),
    ...(NO_SPACE.test(messages) ? [noSpace] : []),
  ];
}
