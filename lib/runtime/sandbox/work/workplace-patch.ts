/** The patch of work in an image's own repository, which git takes inside the container. */
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { NOTE_FILES, PATCH_FILE, TAKE_PATCH } from './own-git.js';
import { MAX_PATCH_MB, MOST_ENCODED_BYTES } from './size-limit.js';

const GIT_MS = 10 * 60_000;

function runGit(sandbox: Sandbox, script: string) {
  return sandbox.run({ argv: ['sh', '-c', script], user: 'root', signal: AbortSignal.timeout(GIT_MS) });
}

/** Notes the working folder's files. What it gives then takes the patch since, or says why there is none. */
export async function watchWork(
  sandbox: Sandbox,
): Promise<() => Promise<{ patch: Buffer } | { fault: string }>> {
  const marked = await runGit(sandbox, NOTE_FILES);
  if (marked.exitCode !== 0)
    throw new InputError(
      `git could not read ${sandbox.inside.workspace} in the image.\n${lastLines(marked.stderr, 3)}`,
    );

  return async () => {
    const { exitCode, stderr } = await runGit(sandbox, TAKE_PATCH);
    if (exitCode !== 0)
      return { fault: `The agent's changes could not be read as a patch: ${lastLines(stderr, 3)}` };

    const patch = await sandbox.readFile(PATCH_FILE);
    return patch && patch.length <= MOST_ENCODED_BYTES
      ? { patch }
      : { fault: `The agent's changes are over ${MAX_PATCH_MB} MB.` };
  };
}
