import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../../storage/project/project.js';
import { pulledImage, type FoundImage, type ImageBuilder } from './build.js';
import { readDevcontainer, type Devcontainer } from './devcontainer.js';
import { dockerfileImage } from './dockerfile.js';

export interface NamedImage extends Pick<Devcontainer, 'env' | 'warnings'> {
  image: FoundImage;
}

/** The image that the configuration describes, or null. */
export async function describedIn(project: Project): Promise<Devcontainer | null> {
  const { image, dockerfile, devcontainer } = project.config.environment ?? {};
  const fileAt = (key: string, path: string) => {
    const file = resolve(project.root, path);
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) return file;
    throw project.errorAt(
      ['environment', key],
      `there is no file ${path}. Give its path from the repository's root.`,
    );
  };

  if (devcontainer !== undefined) return readDevcontainer(fileAt('devcontainer', devcontainer));
  if (image !== undefined) return { source: { image }, env: {}, warnings: [] };
  if (dockerfile === undefined) return null;
  return { source: { file: fileAt('dockerfile', dockerfile), context: project.root }, env: {}, warnings: [] };
}

/** The image that the configuration names, pulled or built. Null when it names none. */
export async function namedImage(
  builder: ImageBuilder,
  project: Project,
  keyPaths: string[],
): Promise<NamedImage | null> {
  const described = await describedIn(project);
  if (!described) return null;

  const { source, env, warnings } = described;
  if ('image' in source)
    return {
      image: await pulledImage(builder, source.image, 'Check the name, and that you are logged in.'),
      env,
      warnings,
    };

  const built = await dockerfileImage(builder, project, source, keyPaths);
  return { image: built.image, env, warnings: [...warnings, ...built.warnings] };
}
