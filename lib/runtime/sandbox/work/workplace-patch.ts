/** The patch of work in an image's own repository, which git takes inside the container. */
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { CONFINED_ROOT } from '../layout.js';
import { MAX_PATCH_BYTES, MAX_PATCH_MB } from './size-limit.js';

const FOLDER = `${CONFINED_ROOT}/work.git`;
const GIT_MS = 10 * 60_000;

/** A repository of its own, so that the agent may commit, stash or remove the image's. */
const OWN_GIT = `export GIT_DIR=${FOLDER} GIT_WORK_TREE="$PWD" GIT_CONFIG_NOSYSTEM=1 HOME=${FOLDER}`;

/** Files that the image's repository tracks count even where a rule ignores them. */
const MARK = [
  `mkdir -p ${FOLDER}`,
  `{ git ls-files -z > ${FOLDER}/tracked || true; }`,
  OWN_GIT,
  'git init --quiet',
  `git update-index --add --remove -z --stdin < ${FOLDER}/tracked`,
  'git add --all',
  'git write-tree',
].join(' && ');

const DIFF = `${OWN_GIT} && git add --all && git diff --cached --binary --no-renames "$0" > ${FOLDER}/patch`;

function runGit(sandbox: Sandbox, ...script: string[]) {
  return sandbox.run({ argv: ['sh', '-c', ...script], user: 'root', signal: AbortSignal.timeout(GIT_MS) });
}

/** Notes the working folder's files. What it gives then takes the patch since, or says why there is none. */
export async function watchWork(
  sandbox: Sandbox,
): Promise<() => Promise<{ patch: Buffer } | { fault: string }>> {
  const marked = await runGit(sandbox, MARK);
  if (marked.exitCode !== 0)
    throw new InputError(
      `git could not read ${sandbox.inside.workspace} in the image.\n${lastLines(marked.stderr, 3)}`,
    );

  return async () => {
    const { exitCode, stderr } = await runGit(sandbox, DIFF, marked.stdout.trim());
    if (exitCode !== 0)
      return { fault: `The agent's changes could not be read as a patch: ${lastLines(stderr, 3)}` };

    const patch = await sandbox.readFile(`${FOLDER}/patch`);
    return patch && patch.length <= 2 * MAX_PATCH_BYTES
      ? { patch }
      : { fault: `The agent's changes are over ${MAX_PATCH_MB} MB.` };
  };
}
