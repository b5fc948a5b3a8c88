import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Environments } from '../../lib/runtime/environment/environments.js';
import { cleanFiles } from '../../lib/runtime/sandbox/clean-files.js';
import type { Confinement } from '../../lib/runtime/sandbox/choose-isolation.js';
import { storeSnapshot } from '../../lib/runtime/sandbox/snapshot.js';
import { inFreshSandbox, workspaceFromStorage } from '../../lib/sources/tasks/check/workspace.js';
import { openProject } from '../../lib/storage/project/project.js';
import { writeFiles, type Files } from './files.js';

/** One commit of a repository with its environment installed, as a run would have it. */
export async function prepareCommit(
  root: string,
  commit = 'HEAD',
  confinement: Confinement = { isolation: 'namespace' },
) {
  const project = await openProject({ repo: root });
  const notes: string[] = [];
  const onNote = (note: string) => notes.push(note);
  const environments = new Environments({ ...confinement, project, keyPaths: [], runsProject: true, onNote });

  const { files } = await cleanFiles(project, { kind: 'commit', commit }, []);
  const prepared = await environments
    .prepare({ snapshot: await storeSnapshot(project, files), files })
    .finally(() => environments.close());
  const workspace = workspaceFromStorage(project, { ...confinement, ...prepared, hide: [root] });

  /** Writes `edits` in a fresh workspace, and runs a script there with no network. */
  const run = (script: string, edits: Files = {}) =>
    inFreshSandbox(workspace, async (sandbox) => {
      writeFiles(sandbox.outside.workspace, edits);
      const { exitCode, stdout } = await sandbox.run({ argv: ['sh', '-c', `exec 2>&1\n${script}`] });
      return { exitCode, output: stdout.trim() };
    });
  return { ...prepared, workspace, notes, warnings: environments.warnings, run };
}

/** The ids of a repository's stored layers of dependencies. */
export function storedLayers(root: string): string[] {
  return readdirSync(join(root, '.assay', 'trees')).filter((name) => name.startsWith('dependencies-'));
}

/** A package of npm's, made in the empty `folder`. */
export function tarballOf(folder: string, manifest: object, files: Files): Buffer {
  writeFiles(join(folder, 'package'), { 'package.json': { version: '1.0.0', ...manifest }, ...files });
  execFileSync('tar', ['-czf', 'package.tgz', 'package'], { cwd: folder });
  return readFileSync(join(folder, 'package.tgz'));
}
