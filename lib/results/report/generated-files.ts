import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { sha256 } from '../../base/hash.js';
import { InputError, messageOf } from '../../base/input-error.js';
import { ensureStateDir } from '../../storage/runs/state-dir.js';
import { holds, writeIfChanged } from '../../storage/store/drafts.js';

/**
 * The path of an empty marker file, named for the hash of some content. Assay creates one for every report that it
 * writes, so a file with no marker was written or edited by someone else.
 */
const markerPathOf = (stateDir: string, content: string | Buffer) =>
  join(stateDir, 'generated', sha256(content));

/** Whether writing to `path` would lose something that Assay did not write. */
export async function wouldOverwriteUserFile(stateDir: string, path: string): Promise<boolean> {
  const found = await stat(path).catch(() => null);
  if (!found?.isFile() || found.size === 0) return false;
  return !existsSync(markerPathOf(stateDir, await readFile(path)));
}

/** Writes texts by path. Unless `force` is set, it writes none when any would replace someone's work. */
export async function writeGenerated(
  stateDir: string,
  files: Map<string, string>,
  force = false,
): Promise<void> {
  for (const path of force ? [] : files.keys()) {
    if (!(await wouldOverwriteUserFile(stateDir, path))) continue;
    throw new InputError(
      'this file is not a report as Assay left it. Name another with --out, or replace it with --force.',
      {
        file: path,
      },
    );
  }

  await ensureStateDir(stateDir);
  for (const [path, text] of files) {
    await writeIfChanged(markerPathOf(stateDir, text), '');
    if (await holds(path, text)) continue;

    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text);
    } catch (error) {
      throw new InputError(`cannot write here (${messageOf(error)}). Give --out another path.`, {
        file: path,
      });
    }
  }
}
