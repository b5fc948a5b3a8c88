import { existsSync, realpathSync } from 'node:fs';
import { lstat, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { findPackage } from '../../base/find-package.js';
import { copyFolder } from '../../base/folders.js';
import { contentKey } from '../../base/hash.js';
import { suggest } from '../../base/input-error.js';
import { packagePath } from '../../base/package-paths.js';
import type { Project } from '../../storage/project/project.js';
import { ensureTree } from '../../storage/runs/trees.js';
import { fieldError, type TaskSpec } from './spec.js';

/** Tools keep compiled copies of the project's own code here, which may be later than a task's commit. */
const CACHES = ['.cache', '.vite', '.vitest', '.vite-temp', '.tmp'];

const manifestSchema = z.object({
  version: z.string().optional(),
  dependencies: z.record(z.string(), z.string()).default({}),
});

async function readManifest(folder: string) {
  return manifestSchema.parse(JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')));
}

function locate(name: string, from: string): string {
  const folder = findPackage(name, from);
  if (!folder) throw new Error(`The package ${name} is missing. Install Assay again.`);
  return realpathSync(folder);
}

/** The installed folders of some packages and all that they need, by name. */
async function closureOf(names: string[], from: string, found = new Map<string, string>()) {
  for (const name of names) {
    const folder = locate(name, from);
    const isNested = from !== packagePath() && !relative(from, folder).startsWith('..');
    if (found.get(name) === folder) continue;

    // A nested package is copied with the one that holds it.
    if (!isNested && !found.has(name)) found.set(name, folder);
    else if (!isNested) continue;
    await closureOf(Object.keys((await readManifest(folder)).dependencies), folder, found);
  }
  return found;
}

async function storePackageTree(project: Project, identity: unknown, fill: (tree: string) => Promise<void>) {
  const id = `packages-${contentKey(identity)}`;

  await ensureTree(project, id, async (tree) => {
    await fill(tree);
    // Keeps the packages out of every patch, whatever the task's own files ignore.
    await writeFile(join(tree, '.gitignore'), '*\n');
  });
  return id;
}

async function storeNamed(project: Project, spec: TaskSpec, names: string[]): Promise<string> {
  const offered = Object.keys((await readManifest(packagePath())).dependencies);
  const unknown = names.find((name) => !offered.includes(name));
  if (unknown !== undefined) {
    const advice = `Use "packages: project" for your own.\n${suggest(unknown, offered, 'packages')}`;
    throw fieldError(spec, 'packages', `Assay does not come with "${unknown}". ${advice}`);
  }

  const folders = [...(await closureOf(names, packagePath()))];
  const versions = await Promise.all(
    folders.map(async ([name, folder]) => [name, (await readManifest(folder)).version]),
  );

  return storePackageTree(project, versions.sort(), async (tree) => {
    for (const [name, folder] of folders) await copyFolder(folder, join(tree, name));
  });
}

/** Package managers note what they installed. Reading that is far quicker than hashing it all. */
async function identityOfInstall(modules: string): Promise<unknown> {
  for (const record of ['.package-lock.json', '.pnpm/lock.yaml', '.yarn-integrity', '.yarn-state.yml']) {
    if (existsSync(join(modules, record))) return readFile(join(modules, record), 'utf8');
  }

  const paths = (await readdir(modules, { recursive: true })).filter((path) => !path.startsWith('.')).sort();
  return Promise.all(paths.map(async (path) => [path, (await lstat(join(modules, path))).mtimeMs]));
}

async function storeInstalled(project: Project, spec: TaskSpec): Promise<string> {
  const modules = join(project.root, 'node_modules');
  if (!existsSync(modules)) {
    throw fieldError(spec, 'packages', 'the repository has no node_modules. Install its packages first.');
  }

  return storePackageTree(project, await identityOfInstall(modules), async (tree) => {
    await copyFolder(modules, tree);
    for (const cache of CACHES) await rm(join(tree, cache), { recursive: true, force: true });
  });
}

/** Stores what a task has as its `node_modules`, and gives the tree's id. */
export async function storePackages(project: Project, spec: TaskSpec): Promise<string | undefined> {
  const { packages } = spec.fields;
  if (packages === undefined) return undefined;
  return packages === 'project' ? storeInstalled(project, spec) : storeNamed(project, spec, packages);
}
