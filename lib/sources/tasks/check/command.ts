import { stripVTControlCharacters } from 'node:util';
import { NOT_STARTED_EXIT_CODES } from '../../../base/processes.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import type { Workspace } from './workspace.js';

const KEPT_CHARACTERS = 16_000;

/** Where a task's commands run, and for how long each may. */
export interface CheckContext {
  workspace: Workspace;
  seconds: number;
  signal?: AbortSignal;
}

export interface CheckRun {
  ending: 'passed' | 'failed' | 'hung' | 'unrunnable';
  /** How it ended, worded to follow a subject such as "the check". */
  summary: string;
  output: string;
}

/**
 * Cuts out the middle of a long text. Test runners list the tests first and explain failures last, so both ends stay.
 */
export function abridge(text: string, length: number): string {
  if (text.length <= length) return text;
  const cut = `\n[… ${text.length - length} characters left out …]\n`;
  return (text.slice(0, length / 2) + cut + text.slice(-length / 2)).replace(/\p{Surrogate}/gu, '');
}

export async function runCommand(
  sandbox: Sandbox,
  command: string,
  { seconds, signal }: CheckContext,
): Promise<CheckRun> {
  const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const { exitCode, stdout, stderr } = await sandbox.run({
    argv: ['sh', '-c', `exec 2>&1\n${command}`],
    env: { CI: '1', NO_COLOR: '1', npm_config_update_notifier: 'false' },
    signal: signal ? AbortSignal.any([signal, limit]) : limit,
  });
  signal?.throwIfAborted();

  const output = abridge(stripVTControlCharacters(stdout + stderr).trim(), KEPT_CHARACTERS);
  if (exitCode === 0) return { ending: 'passed', summary: 'passed', output };
  if (limit.aborted) return { ending: 'hung', summary: `was ended after ${seconds} s`, output };
  if (exitCode === null) return { ending: 'failed', summary: 'was killed', output };
  if (NOT_STARTED_EXIT_CODES.includes(exitCode)) {
    return { ending: 'unrunnable', summary: `could not run (exit code ${exitCode})`, output };
  }
  return { ending: 'failed', summary: `failed with exit code ${exitCode}`, output };
}
