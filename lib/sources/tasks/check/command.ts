import { stripVTControlCharacters } from 'node:util';
import { NOT_STARTED_EXIT_CODES } from '../../../base/processes.js';
import { abridge } from '../../../base/wording.js';
import { gravest, type Disturbance } from '../../../domain/disturbance.js';
import type { Grade } from '../../../domain/grading.js';
import type { CommandResult, SandboxAccess, SandboxCommand } from '../../../domain/sandbox.js';
import { signsIn, wasKilled } from '../../../runtime/sandbox/host/signs.js';
import { STALLED_SHARE } from '../../../runtime/sandbox/host/watch.js';
import type { Workspace } from './workspace.js';

const KEPT_CHARACTERS = 16_000;

/** Where a task's stored trees are, and for how long each command may run. */
export interface CheckSettings {
  workspace: Pick<Workspace, 'tree'>;
  seconds: number;
  signal?: AbortSignal;
}

/** The settings, with a workspace that can also open sandboxes. */
export interface CheckContext extends CheckSettings {
  workspace: Workspace;
}

export interface CheckRun {
  ending: 'passed' | 'failed' | 'hung' | 'unrunnable';
  /** How it ended, worded to follow a subject such as "the check". */
  summary: string;
  output: string;
  tests?: Grade['tests'];
  /** The limit of the sandbox that it was ended for. */
  overLimit?: string;
  /** What happened on the host meanwhile that could explain a failure. */
  disturbance?: Disturbance | null;
}

function disturbanceOf(
  { disturbances = [], stdout, overLimit }: CommandResult,
  seconds: number,
): Disturbance | null {
  if (overLimit) return null;

  const isLongStall = ({ kind, ms = 0 }: Disturbance) =>
    kind === 'stall' && ms >= seconds * 1000 * STALLED_SHARE;
  const weighed = disturbances.map((found) => (isLongStall(found) ? { ...found, isCertain: true } : found));
  return gravest([...weighed, ...signsIn(stdout)]);
}

function endingOf(
  { exitCode, overLimit }: CommandResult,
  limit: AbortSignal,
  seconds: number,
): Pick<CheckRun, 'ending' | 'summary'> {
  if (overLimit) return { ending: 'failed', summary: `was ended for using over ${overLimit}` };
  if (exitCode === 0) return { ending: 'passed', summary: 'passed' };
  if (limit.aborted) return { ending: 'hung', summary: `was ended after ${seconds} s` };
  if (exitCode === null || wasKilled(exitCode)) return { ending: 'failed', summary: 'was killed' };
  if (NOT_STARTED_EXIT_CODES.includes(exitCode)) {
    return { ending: 'unrunnable', summary: `could not run (exit code ${exitCode})` };
  }
  return { ending: 'failed', summary: `failed with exit code ${exitCode}` };
}

export async function runCommand(
  sandbox: SandboxAccess,
  command: string,
  { seconds, signal }: CheckSettings,
  streams: Pick<SandboxCommand, 'stdin' | 'onStdout'> = {},
): Promise<CheckRun> {
  const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const result = await sandbox.run({
    argv: ['sh', '-c', `exec 2>&1\n${command}`],
    env: { CI: '1', npm_config_update_notifier: 'false' },
    signal: signal ? AbortSignal.any([signal, limit]) : limit,
    ...streams,
  });
  signal?.throwIfAborted();

  return {
    ...endingOf(result, limit, seconds),
    output: abridge(stripVTControlCharacters(result.stdout + result.stderr).trim(), KEPT_CHARACTERS),
    overLimit: result.overLimit,
    disturbance: disturbanceOf(result, seconds),
  };
}
