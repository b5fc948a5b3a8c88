import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { shellWord } from '../../base/shell.js';
import type { Sandbox } from '../../domain/sandbox.js';
import { patchOf, type Change } from '../../runtime/sandbox/patch-changes.js';
import { runCommand, type CheckContext, type CheckRun } from '../tasks/check/command.js';
import { undisturbed } from '../tasks/check/undisturbed.js';
import { inFreshSandbox, type Workspace } from '../tasks/check/workspace.js';
import { SCRIPT_FILE, SOLUTION_FILE, TESTS_FILE, type SweKey } from './key.js';
import { rule } from './rule.js';

/** The benchmark's own limit. */
export const EVALUATION_SECONDS = 1800;
const MOST_LOG_BYTES = 128 * 1024 * 1024;
const MOST_TESTS_KEPT = 50;

const APPLY = 'git apply --binary --whitespace=nowarn';
/** The benchmark's own patches do not all apply cleanly. */
const APPLY_LOOSELY = `patch=$(cat; echo .); for how in '${APPLY}' '${APPLY} --3way' 'patch --batch --forward --fuzz=5 -p1'; do printf %s "\${patch%.}" | $how && exit; done`;

async function apply(sandbox: Sandbox, script: string, patch: Buffer): Promise<string | null> {
  if (patch.length === 0) return null;
  const { exitCode, stdout, stderr } = await sandbox.run({
    argv: ['sh', '-c', script],
    stdin: Readable.from([patch]),
  });
  return exitCode === 0 ? null : lastLines(stdout + stderr, 5);
}

export async function applySolution(sandbox: Sandbox, key: SweKey, tree: Workspace['tree']): Promise<void> {
  const fault = await apply(
    sandbox,
    APPLY_LOOSELY,
    await readFile(join(await tree(key.tree), SOLUTION_FILE)),
  );
  if (fault !== null) throw new InputError(`The row's patch does not apply.\n${fault}`);
}

async function evaluateIn(sandbox: Sandbox, key: SweKey, work: Work, trial: CheckContext): Promise<CheckRun> {
  const tree = (id: string) => trial.workspace.tree(id);
  const folder = join(sandbox.inside.tmp, 'assay-row');
  const files = await tree(key.tree);
  // The solution stays out of reach of the code under test.
  const texts = await Promise.all(
    [SCRIPT_FILE, TESTS_FILE].map(async (name) => [name, await readFile(join(files, name), 'utf8')] as const),
  );
  await sandbox.put(folder, Object.fromEntries(texts));

  if (work === 'solution') await applySolution(sandbox, key, tree);
  const own = work === 'solution' ? [] : work.filter(({ path }) => !key.testFiles.includes(path));
  const fault = await apply(sandbox, APPLY, patchOf(own));
  if (fault !== null) return { ending: 'failed', summary: 'the patch does not apply', output: fault };

  const chunks: Buffer[] = [];
  let bytes = 0;
  const ran = await runCommand(sandbox, `bash ${shellWord(join(folder, SCRIPT_FILE))}`, trial, (chunk) => {
    if ((bytes += chunk.length) <= MOST_LOG_BYTES) chunks.push(chunk);
  });
  if (ran.ending === 'hung' || ran.overLimit)
    return { ...ran, summary: `the tests ${ran.summary.replace(/^was/, 'were')}` };

  const ruling = rule(Buffer.concat(chunks).toString(), key);
  if ('invalid' in ruling) return { ...ran, ending: 'failed', summary: ruling.invalid };

  const { missed } = ruling;
  const needed = key.failToPass.length + key.passToPass.length;
  const tests = {
    needed,
    missed: missed.length,
    missing: missed.slice(0, MOST_TESTS_KEPT).map((name) => ({ name })),
  };
  if (missed.length === 0) return { ...ran, tests, ending: 'passed', summary: 'resolved' };
  return {
    ...ran,
    tests,
    ending: 'failed',
    summary: `${missed.length} of ${needed} tests did not pass, such as "${missed[0] ?? ''}"`,
  };
}

type Work = Change[] | 'solution';

/** Runs a row's tests on some changes, in a sandbox of its own. Changes to the tests' own files are left out. */
export function evaluate(key: SweKey, work: Work, trial: CheckContext): Promise<CheckRun> {
  return undisturbed(trial, () =>
    inFreshSandbox(trial.workspace, (sandbox) => evaluateIn(sandbox, key, work, trial)),
  );
}
