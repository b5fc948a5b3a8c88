import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { shellWord } from '../../base/shell.js';
import type { Sandbox } from '../../domain/sandbox.js';
import { patchOf, type Change } from '../../runtime/sandbox/patch-changes.js';
import { runCommand, type CheckContext, type CheckRun, type CheckSettings } from '../tasks/check/command.js';
import { describeMissing, tallyOf } from '../tasks/check/tally.js';
import { undisturbed } from '../tasks/check/undisturbed.js';
import { inFreshSandbox, type Workspace } from '../tasks/check/workspace.js';
import { SCRIPT_FILE, SOLUTION_FILE, TESTS_FILE, type SweKey } from './key.js';
import { rule } from './rule.js';

/** The benchmark's own limit. */
export const EVALUATION_SECONDS = 1800;
const MOST_LOG_BYTES = 128 * 1024 * 1024;

const APPLY = 'git apply --binary --whitespace=nowarn';
/** The benchmark's own patches do not all apply cleanly, so these are tried in turn. */
const APPLY_LOOSELY = [APPLY, `${APPLY} --3way`, 'patch --batch --forward --fuzz=5 -p1'];

type Work = Change[] | 'solution';

/**
 * Applies a patch with the first of `commands` that takes it. Gives the failure, or null when there is none.
 * `applyPatch` cannot serve here, since it writes to folders on the host that a row's image does not have.
 */
async function apply(
  sandbox: Sandbox,
  commands: string[],
  patch: Buffer,
  settings: CheckSettings,
): Promise<CheckRun | null> {
  if (patch.length === 0) return null;

  const runs: CheckRun[] = [];
  for (const command of commands) {
    const ran = await runCommand(sandbox, command, settings, { stdin: Readable.from([patch]) });
    if (ran.ending === 'passed') return null;

    runs.push(ran);
    if (ran.disturbance) break;
  }
  return {
    ending: 'failed',
    summary: 'the patch does not apply',
    output: lastLines(runs.map(({ output }) => output).join('\n'), 5),
    disturbance: runs.at(-1)?.disturbance,
  };
}

/** An agent's changes to the tests' own files are left out. */
async function applyWork(sandbox: Sandbox, key: SweKey, work: Work, settings: CheckSettings) {
  if (work === 'solution') {
    const patch = await readFile(join(await settings.workspace.tree(key.tree), SOLUTION_FILE));
    return apply(sandbox, APPLY_LOOSELY, patch, settings);
  }

  const kept = work.filter(({ path }) => !key.testFiles.includes(path));
  return apply(sandbox, [APPLY], patchOf(kept), settings);
}

export async function applySolution(sandbox: Sandbox, key: SweKey, tree: Workspace['tree']): Promise<void> {
  const failure = await applyWork(sandbox, key, 'solution', {
    workspace: { tree },
    seconds: EVALUATION_SECONDS,
  });
  if (failure) throw new InputError(`The row's patch does not apply.\n${failure.output}`);
}

/** Puts the script and the tests in the sandbox, and gives the script's path. The solution stays out of reach. */
async function putScript(sandbox: Sandbox, stored: string): Promise<string> {
  const folder = join(sandbox.inside.tmp, 'assay-row');

  await sandbox.put(folder, {
    [SCRIPT_FILE]: await readFile(join(stored, SCRIPT_FILE), 'utf8'),
    [TESTS_FILE]: await readFile(join(stored, TESTS_FILE), 'utf8'),
  });
  return join(folder, SCRIPT_FILE);
}

async function evaluateIn(sandbox: Sandbox, key: SweKey, work: Work, trial: CheckContext): Promise<CheckRun> {
  const script = await putScript(sandbox, await trial.workspace.tree(key.tree));
  const failure = await applyWork(sandbox, key, work, trial);
  if (failure) return failure;

  const chunks: Buffer[] = [];
  let bytes = 0;
  const ran = await runCommand(sandbox, `bash ${shellWord(script)}`, trial, {
    onStdout(chunk) {
      bytes += chunk.length;
      if (bytes <= MOST_LOG_BYTES) chunks.push(chunk);
    },
  });
  if (ran.ending === 'hung' || ran.overLimit)
    return { ...ran, summary: `the tests ${ran.summary.replace(/^was/, 'were')}` };

  const ruling = rule(Buffer.concat(chunks).toString(), key);
  if ('invalid' in ruling) return { ...ran, ending: 'failed', summary: ruling.invalid };

  const { missed } = ruling;
  const needed = key.failToPass.length + key.passToPass.length;
  const tests = tallyOf(needed, missed);
  if (missed.length === 0) return { ...ran, tests, ending: 'passed', summary: 'resolved' };
  return { ...ran, tests, ending: 'failed', summary: describeMissing(needed, missed) };
}

/** Runs a row's tests on some work, in a sandbox of its own. It throws only for a fault that is not the work's. */
export function evaluate(key: SweKey, work: Work, trial: CheckContext): Promise<CheckRun> {
  return undisturbed(trial, () =>
    inFreshSandbox(trial.workspace, (sandbox) => evaluateIn(sandbox, key, work, trial)),
  );
}
