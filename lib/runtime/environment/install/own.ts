import { readFile, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { copyFolder, move, removeFolder } from '../../../base/folders.js';
import { contentKey } from '../../../base/hash.js';
import { programPath } from '../../../base/package-paths.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { ensureTree, findTree, treeFolder } from '../../../storage/runs/trees.js';
import { sealLayer } from '../layer.js';
import { environmentOptions, isBare } from '../options.js';
import type { ProjectFiles } from '../project-files.js';
import { newFolders } from './folders.js';
import { blankSecrets } from './secrets.js';
import { runStep, withInstallSandbox, type Installer, type Step } from './step.js';

/** Adds what the steps made to the snapshot's single commit, so that it is not mistaken for the agent's work. */
const AMEND: Step = {
  script: 'git add --all && git -c gc.auto=0 commit --quiet --amend --allow-empty --no-edit --no-verify',
  label: 'Committing what the set-up made',
  fix: "Check that the set-up leaves the workspace's .git alone.",
};

const changedSchema = z.array(z.object({ at: z.string(), isWhole: z.boolean() }));

/** What is run in each snapshot, on top of the shared layers. */
export interface OwnInstall extends Step {
  /** The names of the new folders that become a layer. Whatever else is made becomes part of the snapshot. */
  folders: string[];
  /** It makes the same with any set-up of the agent's. */
  ignoresSetup?: true;
}

export function ownIds(
  { isolation, identity, environment }: Installer,
  install: OwnInstall,
  snapshot: string,
) {
  // Release 0.1.0 named a snapshot so, and its runs are resumed only with the same snapshots.
  const context =
    isBare(environment) && install.folders.length === 0
      ? []
      : [install.folders, isolation, identity, environment.layers];
  const key = contentKey([snapshot, install.script, ...context]);
  return { snapshot: `snapshot-${key}`, layer: `dependencies-${key}` };
}

/** Runs the step, and moves all that it added to the dependencies into `tree`. */
async function runAndTake(
  sandbox: Sandbox,
  installer: Installer,
  install: OwnInstall,
  files: ProjectFiles,
  tree: string,
) {
  const { inside, outside } = sandbox;
  const root = dirname(outside.workspace);
  const { laid = [] } = await environmentOptions(installer.storage, installer.environment);
  const watched = laid.map(({ at }) => at);

  const keeping = [
    programPath('keep-changes'),
    dirname(inside.workspace),
    join(inside.home, 'kept'),
    ...watched,
  ];
  await runStep(sandbox, installer, install, [process.execPath, ...keeping, '--']);

  const kept = join(outside.home, 'kept');
  const changed = changedSchema
    .parse(JSON.parse(await readFile(join(kept, 'changed.json'), 'utf8')))
    .filter(({ at }) => watched.includes(at));
  for (const { at } of changed) await move(join(kept, at), join(tree, at));

  const added = (await newFolders(outside, files, install.folders))
    .filter((at) => !watched.includes(at))
    .map((at) => ({ at, isWhole: true }));
  for (const { at } of added) await move(join(root, at), join(tree, at));

  await blankSecrets(tree, installer, files.folder);
  await sealLayer(tree, [...changed, ...added], sandbox);
  return watched;
}

/** Gives the snapshot with what an install added to it, and the layer of what it added to the dependencies. */
export async function ensureOwnInstall(
  installer: Installer,
  install: OwnInstall,
  snapshot: string,
  files: ProjectFiles,
  onStart: () => void,
): Promise<{ snapshot: string; layer: string }> {
  const { storage } = installer;
  const ids = ownIds(installer, install, snapshot);

  async function build(tree: string): Promise<void> {
    onStart();

    await withInstallSandbox(installer, await treeFolder(storage, snapshot), async (sandbox) => {
      const { workspace } = sandbox.outside;
      const watched = await runAndTake(sandbox, installer, install, files, tree);
      await blankSecrets(workspace, installer, files.folder);
      await runStep(sandbox, installer, AMEND);

      const kept = await sandbox.keep(`${dirname(workspace)}_kept`);
      try {
        for (const at of watched) await rmdir(join(kept, at)).catch(() => undefined);
        await ensureTree(storage, ids.snapshot, (folder) => copyFolder(join(kept, 'workspace'), folder));
      } finally {
        await removeFolder(kept);
      }
    });
  }

  // The two trees are made together, but `assay gc` can be interrupted between them.
  if (!(await findTree(storage, ids.snapshot)))
    await removeFolder(join(storage.stateDir, 'trees', ids.layer));
  await ensureTree(storage, ids.layer, build);
  return ids;
}
