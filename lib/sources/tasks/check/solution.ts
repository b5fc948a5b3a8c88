import { NEUTRAL_GIT } from '../../../base/git.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { changesIn, type Change } from '../../../runtime/sandbox/patch-changes.js';
import { listFolder } from '../../../runtime/sandbox/subject-files.js';
import type { Check } from '../key.js';
import { clearPath, copyIntoWorkspace } from './files.js';
import { inFreshSandbox, type Workspace } from './workspace.js';

const DIFF_SCRIPT = [
  'git --literal-pathspecs update-index --add --remove --replace -z --stdin',
  'git diff --cached --binary --no-renames',
].join(' && ');

/** Does the task in a sandbox, and gives the paths that it changed. */
export async function laySolution(
  sandbox: Sandbox,
  { solution }: Check,
  tree: Workspace['tree'],
): Promise<string[]> {
  for (const path of solution.deletes) await clearPath(sandbox, path);
  if (solution.tree === null) return solution.deletes;

  const folder = await tree(solution.tree);
  await copyIntoWorkspace(sandbox, folder, '.');
  return [...solution.deletes, ...(await listFolder(folder)).map(({ path }) => path)];
}

/** The solution as changes to the task's files, so that it is graded exactly as an agent's work is. */
export function solutionChanges(check: Check, workspace: Workspace): Promise<Change[]> {
  return inFreshSandbox(workspace, async (sandbox) => {
    const paths = await laySolution(sandbox, check, (id) => workspace.tree(id));
    const chunks: Buffer[] = [];
    const { exitCode, stderr } = await sandbox.run({
      argv: ['sh', '-c', DIFF_SCRIPT],
      env: NEUTRAL_GIT,
      stdin: paths.map((path) => `${path}\0`).join(''),
      onStdout: (chunk) => chunks.push(chunk),
    });

    if (exitCode !== 0) throw new Error(`The solution could not be read as a patch: ${stderr.trim()}`);
    return changesIn(Buffer.concat(chunks));
  });
}
