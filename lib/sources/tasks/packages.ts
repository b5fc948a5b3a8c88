import { existsSync, realpathSync } from 'node:fs';
import { lstat, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { pick } from 'es-toolkit';
import { execa } from 'execa';
import * as z from 'zod';
import { findPackage } from '../../base/find-package.js';
import { copyFolder, makeScratchFolder, removeFolder } from '../../base/folders.js';
import { contentKey } from '../../base/hash.js';
import { listOf, messageOf, suggest } from '../../base/input-error.js';
import { packagePath } from '../../base/package-paths.js';
import type { Project } from '../../storage/project/project.js';
import { ensureTree } from '../../storage/runs/trees.js';
import { fieldError, type TaskSpec } from './spec.js';

/**
 * Cache folders in `node_modules`. They are left out because they may hold compiled copies of the project's code from
 * after a task's commit.
 */
const CACHES = ['.cache', '.vite', '.vitest', '.vite-temp', '.tmp'];

/** The packages that a task may name, each with its version. Released names are never removed from it. */
const PINS_FILE = 'config/task-packages.json';
const pinsSchema = z.record(z.string(), z.string());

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
    if (found.get(name) === folder || (found.has(name) && !isNested)) continue;

    // A nested package is copied with the one that holds it.
    if (!isNested) found.set(name, folder);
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

/** Assay's own copies, which need no network. Null unless it has every one at its pinned version. */
async function storeOwnCopies(project: Project, pinned: Record<string, string>): Promise<string | null> {
  for (const [name, version] of Object.entries(pinned)) {
    const folder = findPackage(name, packagePath());
    if (!folder || (await readManifest(folder)).version !== version) return null;
  }

  const folders = [...(await closureOf(Object.keys(pinned), packagePath()))];
  const versions = await Promise.all(
    folders.map(async ([name, folder]) => [name, (await readManifest(folder)).version]),
  );

  return storePackageTree(project, versions.sort(), async (tree) => {
    for (const [name, folder] of folders) await copyFolder(folder, join(tree, name));
  });
}

function storeFromRegistry(
  project: Project,
  spec: TaskSpec,
  pinned: Record<string, string>,
): Promise<string> {
  const wanted = Object.entries(pinned).map(([name, version]) => `${name}@${version}`);

  return storePackageTree(project, pinned, async (tree) => {
    const prefix = await makeScratchFolder();
    const flags = ['--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund'];

    try {
      await execa('npm', ['install', ...flags, ...wanted], { cwd: prefix, stdin: 'ignore' });
      await copyFolder(join(prefix, 'node_modules'), tree);
    } catch (error) {
      const advice = 'Check that npm can reach its registry, or use "packages: project".';
      throw fieldError(
        spec,
        'packages',
        `${listOf(wanted)} could not be installed. ${advice}\n${messageOf(error)}`,
      );
    } finally {
      await removeFolder(prefix);
    }
  });
}

async function storeNamed(project: Project, spec: TaskSpec, names: string[]): Promise<string> {
  const offered = pinsSchema.parse(JSON.parse(await readFile(packagePath(PINS_FILE), 'utf8')));
  const unknown = names.find((name) => !Object.hasOwn(offered, name));
  if (unknown !== undefined) {
    const advice = `Use "packages: project" for your own.\n${suggest(unknown, Object.keys(offered), 'packages')}`;
    throw fieldError(spec, 'packages', `Assay does not come with "${unknown}". ${advice}`);
  }

  const pinned = pick(offered, names);
  return (await storeOwnCopies(project, pinned)) ?? storeFromRegistry(project, spec, pinned);
}

/**
 * A value that identifies the contents of `node_modules`. It is the package manager's record of the install, or else
 * the files' modification times, since either is far quicker to read than hashing every file.
 */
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
