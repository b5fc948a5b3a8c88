import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { copyFolder, removeFolder } from '../../../base/folders.js';
import { GIT_IDENTITY } from '../../../base/git.js';
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import type { CaseKey } from './case-schema.js';

const LIMIT_MS = 120_000;
const FOLDER = 'assay-case';

/** Runs a case's script in a sandbox's workspace. Its folder holds the graders too, so it is gone before an agent starts. */
export async function runScaffold(
  { scaffold }: CaseKey,
  sandbox: Sandbox,
  tree: (id: string) => Promise<string>,
): Promise<void> {
  if (!scaffold) return;

  await copyFolder(await tree(scaffold.tree), join(sandbox.outside.tmp, FOLDER));
  await writeFile(join(sandbox.outside.home, '.gitconfig'), GIT_IDENTITY);
  const limit = AbortSignal.timeout(LIMIT_MS);
  const argv = ['bash', join(sandbox.inside.tmp, FOLDER, scaffold.script)];
  const { exitCode, stderr } = await sandbox.run({ argv, signal: limit });
  await removeFolder(join(sandbox.outside.tmp, FOLDER));
  if (exitCode === 0) return;

  const how = limit.aborted
    ? `took over ${LIMIT_MS / 1000} s`
    : `failed: ${lastLines(stderr, 1) || `exit code ${String(exitCode)}`}`;
  throw new InputError(`${scaffold.script} ${how}\nFix it. It runs in the sandbox, with no network.`);
}
