import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makeScratchFolder, removeFolder } from '../../../base/folders.js';
import { contentKey } from '../../../base/hash.js';
import type { EngineName } from '../../../domain/environment.js';
import { askEngine, ImageUnavailable } from '../../sandbox/container/engine.js';

const PULL_OR_BUILD_MS = 60 * 60_000;
/** The name of every image that Assay builds. Its tag is a hash of what it was built from. */
const BUILT_NAME = 'localhost/assay-environment';

export interface FoundImage {
  name: string;
  id: string;
}

export interface ImageBuilder {
  engine: EngineName;
  onNote?: (message: string) => void;
}

export interface Build {
  /** What messages call it, and how to get past its failure. */
  name: string;
  fix: string;
  /** Changes with anything that the image is made from. */
  identity: unknown;
  /** The flags that choose its network. By default it has the host's. */
  network?: string[];
  /** The last arguments of the engine's `build`. */
  args: (scratch: string) => Promise<string[]>;
}

async function idOf(engine: EngineName, name: string): Promise<string | null> {
  const { failed, stdout } = await askEngine(engine, ['image', 'inspect', '--format', '{{.Id}}', name]);
  return failed ? null : stdout.trim();
}

/** An image that the engine has, or else pulls. */
export async function pulledImage(
  { engine, onNote }: ImageBuilder,
  name: string,
  fix: string,
): Promise<FoundImage> {
  const present = await idOf(engine, name);
  if (present) return { name, id: present };

  onNote?.(`Pulling the image ${name}…`);
  const { lastLines } = await askEngine(engine, ['pull', qualified(name)], PULL_OR_BUILD_MS);
  const id = await idOf(engine, name);
  if (id) return { name, id };
  throw new ImageUnavailable(`${engine} has no image ${name}, and could not pull it. ${fix}\n${lastLines}`);
}

/** Podman does not take a short name to mean Docker Hub, as Docker does. */
export function qualified(name: string): string {
  if (!name.includes('/')) return `docker.io/library/${name}`;
  return /^(localhost|[^/]*[.:][^/]*)\//.test(name) ? name : `docker.io/${name}`;
}

/** An image that is built once for each identity. */
export async function builtImage({ engine, onNote }: ImageBuilder, build: Build): Promise<FoundImage> {
  const { name, fix, network = ['--network=host'] } = build;
  const tag = `${BUILT_NAME}:${contentKey(build.identity)}`;
  const present = await idOf(engine, tag);
  if (present) return { name, id: present };

  onNote?.(`Building the image of ${name}…`);
  const scratch = await makeScratchFolder();
  try {
    const args = ['build', ...network, '--force-rm', '--tag', tag, ...(await build.args(scratch))];
    const { failed, lastLines } = await askEngine(engine, args, PULL_OR_BUILD_MS);
    const id = failed ? null : await idOf(engine, tag);
    if (id) return { name, id };
    throw new ImageUnavailable(`${engine} could not build the image of ${name}. ${fix}\n${lastLines}`);
  } finally {
    await removeFolder(scratch);
  }
}

/** An image from a Dockerfile's lines, with no context. `bases` are the ids of the images that they name. */
export function imageOfLines(
  builder: ImageBuilder,
  name: string,
  fix: string,
  lines: string[],
  bases: string[],
) {
  return builtImage(builder, {
    name,
    fix,
    identity: [lines, bases],
    async args(scratch) {
      await writeFile(join(scratch, 'Dockerfile'), `${lines.join('\n')}\n`);
      return [scratch];
    },
  });
}
