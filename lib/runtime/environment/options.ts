import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalJson } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import type { PlannedEnvironment, PlannedImage } from '../../domain/environment.js';
import type { Image, SandboxOptions } from '../../domain/sandbox.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { laidFolders } from './layer.js';

export type EnvironmentOptions = Pick<SandboxOptions, 'toolchain' | 'laid' | 'limits' | 'image'>;

/** The environment of a sandbox that has only the system's programs. */
export const BARE_ENVIRONMENT: PlannedEnvironment = {
  ecosystems: [],
  test: null,
  path: [],
  env: {},
  mounts: [],
  links: {},
  hide: [],
  layers: [],
  limits: {},
};

export function isBare(environment: PlannedEnvironment): boolean {
  return canonicalJson(environment) === canonicalJson(BARE_ENVIRONMENT);
}

export async function imageFor(storage: Storage, planned: PlannedImage): Promise<Image> {
  const { node, agents, ...image } = planned;
  if (node === 'image') return { ...image, node: null };
  return {
    ...image,
    node: node === 'host' ? process.execPath : join(await treeFolder(storage, node.tree), 'node'),
  };
}

/** The stored trees that an environment's sandboxes need. */
export function treesOf({ layers, image }: PlannedEnvironment): string[] {
  const node = typeof image?.node === 'object' ? [image.node.tree] : [];
  return [...layers, ...node, ...Object.values(image?.agents ?? {})];
}

/** What gives a sandbox a planned environment. `packages` is a task's own tree for `node_modules`. */
export async function environmentOptions(
  storage: Storage,
  environment: PlannedEnvironment | undefined,
  packages?: string,
): Promise<EnvironmentOptions> {
  const missing = environment?.mounts.find((path) => !existsSync(path));
  if (missing !== undefined) {
    throw new InputError(
      `This run's toolchain has ${missing}, which this machine lacks. Install it there and resume, or start a new run.`,
    );
  }

  const layers = await laidFolders(
    await Promise.all(environment?.layers.map((id) => treeFolder(storage, id)) ?? []),
  );
  const own = packages && {
    at: 'workspace/node_modules',
    sources: [{ folder: await treeFolder(storage, packages) }],
  };

  return {
    toolchain: environment,
    laid: own ? [...layers.filter(({ at }) => at !== own.at), own] : layers,
    limits: environment?.limits,
    image: environment?.image && (await imageFor(storage, environment.image)),
  };
}
