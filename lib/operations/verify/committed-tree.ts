import { cleanFiles } from '../../runtime/sandbox/clean-files.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import type { Project } from '../../storage/project/project.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { fileTree, type FileTree } from './file-tree.js';

/** Every file of a commit that some arm could see: all but the exclusions and `keyPaths`. */
export async function committedTree(project: Project, commit: string, keyPaths: string[]): Promise<FileTree> {
  const { files } = await cleanFiles(project, { kind: 'commit', commit }, keyPaths);
  const folder = await treeFolder(project, await storeFiles(project, files));

  return fileTree(
    folder,
    files.map(({ path }) => path),
  );
}
