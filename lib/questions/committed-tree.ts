import { cleanFiles } from '../plan/arm-files.js';
import { storeFiles } from '../sandbox/snapshot.js';
import type { Project } from '../spec/project.js';
import { treeFolder } from '../store/trees.js';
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
