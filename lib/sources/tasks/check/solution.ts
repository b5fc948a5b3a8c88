import { NEUTRAL_GIT } from '../../../base/git.js';
import { listFolder } from '../../../runtime/sandbox/subject-files.js';
import type { Check } from '../key.js';
import { changesIn, type Change } from './changes.js';
import { clearPath, inFreshSandbox, copyIntoWorkspace, type Workspace } from './workspace.js';

const DIFF_SCRIPT = [
  'git --literal-pathspecs update-index --add --remove --replace -z --stdin',
  'git diff --cached --binary --no-renames',
].join(' && ');

/** The solution as changes to the task's files, so that it is graded exactly as an agent's work is. */
export function solutionChanges({ solution }: Check, workspace: Workspace): Promise<Change[]> {
  return inFreshSandbox(workspace, async (sandbox) => {
    const folder = solution.tree === null ? null : await workspace.tree(solution.tree);
    for (const path of solution.deletes) await clearPath(sandbox, path);
    if (folder) await copyIntoWorkspace(sandbox, folder, '.');

    const laid = folder ? (await listFolder(folder)).map(({ path }) => path) : [];
    const chunks: Buffer[] = [];
    const { exitCode, stderr } = await sandbox.run({
      argv: ['sh', '-c', DIFF_SCRIPT],
      env: NEUTRAL_GIT,
      stdin: [...solution.deletes, ...laid].map((path) => `${path}\0`).join(''),
      onStdout: (chunk) => chunks.push(chunk),
    });

    if (exitCode !== 0) throw new Error(`The solution could not be read as a patch: ${stderr.trim()}`);
    return changesIn(Buffer.concat(chunks));
  });
}
