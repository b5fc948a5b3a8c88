import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { git } from '../../base/git.js';
import { sha256OfFiles } from '../../base/hash.js';
import type { Plan } from '../../domain/plan.js';
import type { Provenance } from '../../domain/provenance.js';
import { deploymentsOf } from '../../runtime/backends/deployments.js';
import { indexId } from '../../runtime/backends/indexes.js';
import type { Project } from '../../storage/project/project.js';
import { findTree } from '../../storage/runs/trees.js';
import { RESULTS_FOLDER } from './filing.js';

const MOST_DIRTY_PATHS = 3;
const LOCKFILES = [
  'package-lock.json',
  'npm-shrinkwrap.json',
  'pnpm-lock.yaml',
  'yarn.lock',
  'bun.lock',
  'deno.lock',
  'uv.lock',
  'poetry.lock',
  'pdm.lock',
  'Pipfile.lock',
  'pixi.lock',
  'requirements.txt',
  'Cargo.lock',
  'go.sum',
  'Gemfile.lock',
  'composer.lock',
  'packages.lock.json',
  'gradle.lockfile',
];

/** Null outside a repository, or when git has no such object. */
function gitOrNull(root: string, ...args: string[]): Promise<string | null> {
  return git(root, args).catch(() => null);
}

/**
 * The paths with uncommitted changes. `assay/results` is excluded, because otherwise filing one record would make the
 * tree dirty and prevent the next from being filed.
 */
async function dirtyPathsOf(root: string): Promise<string[] | null> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  const status = await gitOrNull(root, 'status', ...flags, '--', '.', `:(exclude)${RESULTS_FOLDER}`);
  return status?.split('\0').flatMap((entry) => (entry ? entry.slice(3) : [])) ?? null;
}

async function indexesOf(project: Project, plan: Plan): Promise<Provenance['indexes']> {
  const indexes = new Map<string, Provenance['indexes'][number]>();

  for (const arm of Object.values(plan.arms)) {
    for (const subject of Object.keys(arm.subjects)) {
      for (const deployment of deploymentsOf({ plan, root: project.root, storage: project }, arm, subject)) {
        if (!deployment.backend.build) continue;

        const id = indexId(deployment);
        indexes.set(`${deployment.id} ${id}`, {
          backend: deployment.id,
          subject,
          snapshot: deployment.snapshot,
          id,
          wasBuilt: (await findTree(project, id)) !== null,
        });
      }
    }
  }
  return [...indexes.values()];
}

/**
 * Records the code and indexes that a run starts from. Call it before preflight builds any index, since it notes
 * which indexes already existed.
 */
export async function provenanceOf(project: Project, plan: Plan): Promise<Provenance> {
  const { root } = project;
  const systems = [...Object.values(plan.backends), ...Object.values(plan.agents)];
  const folders = [...new Set(systems.flatMap(({ code }) => code ?? []))];
  const treeOf = (commit: string, folder: string) =>
    gitOrNull(root, 'rev-parse', '--verify', `${commit}:${relative(root, resolve(root, folder))}`);

  const [only] = folders.length === 1 ? folders : [];
  const candidates = [only ?? [], '.']
    .flat()
    .flatMap((folder) => LOCKFILES.map((name) => join(folder, name)));
  const lockfile = candidates.find((path) => existsSync(resolve(root, path))) ?? null;

  const [commit, describe, dirtyPaths, subjectTree, trees, indexes] = await Promise.all([
    gitOrNull(root, 'rev-parse', '--verify', 'HEAD'),
    gitOrNull(root, 'describe', '--tags', '--always'),
    dirtyPathsOf(root),
    only === undefined ? treeOf(plan.commit ?? 'HEAD', '.') : treeOf('HEAD', only),
    Promise.all(folders.map(async (folder) => [folder, await treeOf('HEAD', folder)] as const)),
    indexesOf(project, plan),
  ]);

  return {
    code: {
      node_version: process.version,
      git_commit: commit,
      git_describe: describe,
      git_dirty: dirtyPaths && dirtyPaths.length > 0,
      subject_tree: subjectTree,
      lockfile,
      lockfile_sha256: lockfile && (await sha256OfFiles([resolve(root, lockfile)])),
    },
    dirtyPaths: dirtyPaths?.slice(0, MOST_DIRTY_PATHS) ?? [],
    trees: Object.fromEntries(trees),
    indexes,
  };
}
