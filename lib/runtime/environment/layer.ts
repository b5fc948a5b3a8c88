import { readdir, readFile, readlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import * as z from 'zod';
import { isWithin } from '../../base/paths.js';
import type { LaidFolder, Sandbox } from '../../domain/sandbox.js';
import { filesHolding } from './install/search.js';

const MANIFEST = 'layer.json';

/** A layer is a stored tree of dependencies. Its folders have the paths that they get, such as `workspace/.venv`. */
const layerSchema = z.object({
  schema_version: z.literal(1),
  folders: z.array(
    z.object({
      at: z.string(),
      /** It takes the place of the same folder in lower layers, instead of adding to it. */
      isWhole: z.boolean(),
      pinned: z.object({ to: z.string(), paths: z.array(z.string()) }).optional(),
    }),
  ),
});

export interface LayerFolder {
  at: string;
  isWhole: boolean;
}

async function pathsNaming(root: string, folder: string): Promise<string[]> {
  const links: string[] = [];

  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isSymbolicLink() && isWithin(await readlink(path), root)) links.push(path);
  }
  return [...links, ...(await filesHolding([root], folder))].map((path) => relative(folder, path));
}

/** Describes the folders that a sandbox's command made, which are now in `tree`. */
export async function sealLayer(
  tree: string,
  made: LayerFolder[],
  { inside, capabilities }: Sandbox,
): Promise<void> {
  const root = dirname(inside.workspace);
  const folders = [];

  for (const folder of made) {
    const path = join(tree, folder.at);
    const isInWorkspace = isWithin(folder.at, 'workspace');
    // Keeps the folder out of the agent's commits, whatever the project's own files ignore.
    if (isInWorkspace && folder.isWhole) await writeFile(join(path, '.gitignore'), '*\n');

    // Where files are confined, every sandbox has the same paths.
    const moves = isInWorkspace && !capabilities.confinesFiles;
    folders.push({
      ...folder,
      pinned: moves ? { to: root, paths: await pathsNaming(root, path) } : undefined,
    });
  }
  await writeFile(join(tree, MANIFEST), JSON.stringify({ schema_version: 1, folders }));
}

/** What to lay in a sandbox for some layers, the lowest first. */
export async function laidFolders(trees: string[]): Promise<LaidFolder[]> {
  const laid = new Map<string, LaidFolder['sources']>();

  for (const tree of trees) {
    const { folders } = layerSchema.parse(JSON.parse(await readFile(join(tree, MANIFEST), 'utf8')));
    for (const { at, isWhole, pinned } of folders) {
      const below = isWhole ? [] : (laid.get(at) ?? []);
      laid.set(at, [...below, { folder: join(tree, at), pinned }]);
    }
  }
  return [...laid].map(([at, sources]) => ({ at, sources }));
}
