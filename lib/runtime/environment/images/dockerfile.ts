import { readFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import { resolveCommit } from '../../../base/repository.js';
import { shortListOf } from '../../../base/wording.js';
import type { Project } from '../../../storage/project/project.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import { cleanFiles } from '../../sandbox/clean-files.js';
import { isSetupFile } from '../../sandbox/exclusions.js';
import { hashFiles, storeFiles } from '../../sandbox/snapshot.js';
import type { SubjectFile } from '../../sandbox/subject-files.js';
import { builtImage, type FoundImage, type ImageBuilder } from './build.js';
import { copiedBy } from './copied.js';

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|rb|php|c|cc|cpp|h|cs|swift|sh)$/;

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

/** A warning if a build takes source files. Scripts in the Dockerfile's own folder are taken to be for the image. */
function sourceWarnings(
  { root }: Project,
  { file, context }: DockerfileBuild,
  files: SubjectFile[],
): string[] {
  const isForImage = (path: string) => dirname(file) !== root && isWithin(join(context, path), dirname(file));
  const source = files.map(({ path }) => path).filter((path) => SOURCE_FILE.test(path) && !isForImage(path));
  if (source.length === 0) return [];

  return [
    `${relative(root, file)} copies today's source into the image, where an agent can read the solution of a task from history: ${shortListOf(source)}. Have it install only the toolchain.`,
  ];
}

/** A Dockerfile's text, and the files that it copies. */
export async function readDockerfile(
  project: Project,
  { file, context }: DockerfileBuild,
  keyPaths: string[],
) {
  const text = await readFile(file, 'utf8');
  const isCopied = copiedBy(text);
  return {
    text,
    files: (await contextFiles(project, context, keyPaths)).filter(({ path }) => isCopied(path)),
  };
}

export async function dockerfileImage(
  builder: ImageBuilder,
  project: Project,
  build: DockerfileBuild,
  keyPaths: string[],
): Promise<{ image: FoundImage; warnings: string[] }> {
  const { file, args = {}, target } = build;
  const { text, files } = await readDockerfile(project, build, keyPaths);
  const flags = [
    ...Object.entries(args).map(([name, value]) => `--build-arg=${name}=${value}`),
    ...(target === undefined ? [] : [`--target=${target}`]),
  ];

  const image = await builtImage(builder, {
    name: relative(project.root, file),
    fix: 'Correct it. It can copy only committed files.',
    identity: [text, hashFiles(files), flags],
    args: async () => [...flags, '--file', file, await treeFolder(project, await storeFiles(project, files))],
  });
  return { image, warnings: sourceWarnings(project, build, files) };
}
