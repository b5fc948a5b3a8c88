import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { resolveCommit } from '../../../base/repository.js';
import type { Project } from '../../../storage/project/project.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import { cleanFiles } from '../../sandbox/arm-files.js';
import { isSetupFile } from '../../sandbox/exclusions.js';
import { storeFiles } from '../../sandbox/snapshot.js';
import type { SubjectFile } from '../../sandbox/subject-files.js';
import { builtImage, type FoundImage, type ImageShop } from './build.js';

/** An instruction that takes files from the build's context. */
const READS_CONTEXT = /^\s*((COPY|ADD)\s+(?!(--\S+\s+)*--from=)|RUN\s.*--mount=)/im;

export interface DockerfileBuild {
  file: string;
  context: string;
  args?: Record<string, string>;
  target?: string;
}

/**
 * The committed files below `context`, with no answer key, result or instruction file. The checkout itself would give
 * an image `.git` and the hidden tests.
 */
async function contextFiles(project: Project, context: string, keyPaths: string[]): Promise<SubjectFile[]> {
  const commit = await resolveCommit(project.root, 'HEAD');
  const { files } = await cleanFiles(project, { kind: 'commit', commit }, keyPaths);
  const prefix = relative(project.root, context) && `${relative(project.root, context)}/`;

  return files
    .filter(({ path }) => path.startsWith(prefix) && !isSetupFile(path))
    .map((file) => ({ ...file, path: file.path.slice(prefix.length) }));
}

/** Whether a Dockerfile copies the whole of its context into the image. */
export async function copiesEverything(file: string): Promise<boolean> {
  return /^\s*(COPY|ADD)\s+(?!(--\S+\s+)*--from=)(--\S+\s+)*\[?"?\.\/?[\s"]/im.test(
    await readFile(file, 'utf8'),
  );
}

export async function dockerfileImage(
  shop: ImageShop,
  project: Project,
  { file, context, args = {}, target }: DockerfileBuild,
  keyPaths: string[],
): Promise<FoundImage> {
  const text = await readFile(file, 'utf8');
  const files = await storeFiles(
    project,
    READS_CONTEXT.test(text) ? await contextFiles(project, context, keyPaths) : [],
  );
  const flags = [
    ...Object.entries(args).map(([name, value]) => `--build-arg=${name}=${value}`),
    ...(target === undefined ? [] : [`--target=${target}`]),
  ];

  return builtImage(shop, {
    name: relative(project.root, file),
    fix: 'Correct it. It can copy only committed files.',
    identity: [text, files, flags],
    args: async () => [...flags, '--file', file, await treeFolder(project, files)],
  });
}
