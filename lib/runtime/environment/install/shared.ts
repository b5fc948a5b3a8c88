import { cp, mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { uniq } from 'es-toolkit';
import { move } from '../../../base/folders.js';
import { contentKey, sha256 } from '../../../base/hash.js';
import { ensureTree } from '../../../storage/runs/trees.js';
import type { Install, Recipe } from '../ecosystem.js';
import { sealLayer } from '../layer.js';
import type { ProjectFiles } from '../project-files.js';
import type { Downloads } from './downloads.js';
import { newFolders } from './folders.js';
import { blankSecrets } from './secrets.js';
import { InstallFailure, runStep, withInstallSandbox, type Installer, type Step } from './step.js';

/** An install that every snapshot with the same lock files shares. */
export interface SharedInstall
  extends Step, Pick<Recipe, 'lockFiles' | 'reduced'>, Pick<Install, 'readsSource'> {
  /** The names of the workspace's folders to keep. Every new one is kept when this is left out. */
  folders?: string[];
}

/** The id of the layer that an install makes. */
export function sharedLayerId(
  { isolation, identity }: Installer,
  install: SharedInstall,
  files: ProjectFiles,
): string {
  const contents = uniq(install.lockFiles)
    .sort()
    .map((path) => {
      const reduced = install.reduced?.[path];
      return [path, reduced === undefined ? files.file(path)?.hash : sha256(reduced)];
    });
  return `dependencies-${contentKey([isolation, identity, install.script, contents])}`;
}

async function writeLockFiles(
  { lockFiles, reduced }: SharedInstall,
  files: ProjectFiles,
  to: string,
): Promise<void> {
  for (const path of uniq(lockFiles)) {
    const text = reduced?.[path];
    await mkdir(dirname(join(to, path)), { recursive: true });
    if (text === undefined) await cp(join(files.folder, path), join(to, path), { dereference: true });
    else await writeFile(join(to, path), text);
  }
}

/** Only folders can be shared, so an install that also writes a file, such as `.env`, has to run in each snapshot. */
async function refuseLooseFiles({ label, lockFiles }: SharedInstall, workspace: string): Promise<void> {
  const loose = (await readdir(workspace, { withFileTypes: true })).find(
    (entry) => !entry.isDirectory() && !lockFiles.includes(entry.name) && !/lock/i.test(entry.name),
  );
  if (loose) throw new InstallFailure(`${label} wrote ${loose.name}.`, false);
}

/** Stores the layer of an install, unless it is stored. One that fails or is killed leaves nothing. */
export async function ensureSharedLayer(
  installer: Installer,
  install: SharedInstall,
  files: ProjectFiles,
  downloads: Downloads,
  onStart: () => void,
): Promise<string> {
  const id = sharedLayerId(installer, install, files);

  await ensureTree(installer.storage, id, (tree) => {
    onStart();

    return withInstallSandbox(installer, install.readsSource ? files.folder : null, async (sandbox) => {
      const { workspace, home } = sandbox.outside;
      if (!install.readsSource) await writeLockFiles(install, files, workspace);
      await downloads.lendTo(home, () => runStep(sandbox, installer, install));
      if (!install.folders) await refuseLooseFiles(install, workspace);

      const made = (await newFolders(sandbox.outside, files, install.folders)).map((at) => ({
        at,
        isWhole: true,
      }));
      for (const { at } of made) await move(join(dirname(workspace), at), join(tree, at));

      await blankSecrets(tree, installer, files.folder);
      await sealLayer(tree, made, sandbox);
    });
  });
  return id;
}
