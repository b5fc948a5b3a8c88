import { chmod, lstat, readdir, readlink } from 'node:fs/promises';
import { sha256OfFiles } from '../../../base/hash.js';
import { LINK_MODE, modeOf } from '../subject-files.js';

/** A file's path below a tree's root, in Latin-1, which keeps every byte of a name in any encoding. */
export type RawPath = string;

export interface TreeFile {
  /** As git writes it, such as `100644`. */
  mode: string;
  bytes: number;
}

/** What package managers, compilers and test runners make. It counts as work unless git ignores it too. */
const MADE_BY_TOOLS = new RegExp(
  [
    '^(node_modules|bower_components|\\.?venv|__pycache__|Pods|_build|htmlcov|\\.nyc_output|\\.DS_Store)$',
    '^\\.(next|nuxt|svelte-kit|turbo|vite|yarn|pnpm-store|wrangler|gradle|terraform|tox|nox|hypothesis|coverage)$',
    '^\\..*cache$',
    '\\.(log|py[co]|o|a|so|class|tsbuildinfo|egg-info)$',
  ].join('|'),
);
/** Folders of output. Below `src`, the same names are ordinary folders of code. */
const OUTPUT_FOLDERS = /^(dist|build|out|target|obj|coverage|tmp|vendor|logs)$/;

export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1');
export const fromRaw = (path: RawPath) => Buffer.from(path, 'latin1').toString();

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(root)}/${path}`, 'latin1');
}

/** Every path, and every folder that leads to one. */
export function withParents(paths: readonly RawPath[]): Set<RawPath> {
  return new Set(
    paths.flatMap((path) => path.split('/').map((_, end, names) => names.slice(0, end + 1).join('/'))),
  );
}

function looksGenerated(path: RawPath): boolean {
  const names = path.split('/');
  const name = names.at(-1) ?? '';
  return MADE_BY_TOOLS.test(name) || (OUTPUT_FOLDERS.test(name) && !names.includes('src'));
}

/** The files of a folder, read without git and without following a link. */
export class Tree {
  readonly files = new Map<RawPath, TreeFile>();
  /** Paths that look generated and have not been entered. */
  readonly deferred = new Map<RawPath, { isFolder: boolean }>();

  /** `known` holds the paths that are never taken for generated ones. */
  constructor(
    readonly root: string,
    private readonly known: ReadonlySet<RawPath>,
  ) {}

  /** Lists `path` and what is below it. The root is the empty path. */
  async enter(path: RawPath): Promise<void> {
    this.deferred.delete(path);
    const stats = await lstat(onDisk(this.root, path));

    // One file that the agent made unreadable must not cost it the whole patch.
    const needed = stats.isDirectory() ? 0o500 : 0o400;
    if ((stats.mode & needed) !== needed) await chmod(onDisk(this.root, path), stats.mode | needed);

    if (stats.isFile() || stats.isSymbolicLink())
      this.files.set(path, { mode: modeOf(stats), bytes: stats.size });
    if (!stats.isDirectory()) return;

    const names = await readdir(onDisk(this.root, path), { encoding: 'latin1' });
    const children = names
      .filter((name) => name.toLowerCase() !== '.git')
      .map((name) => (path ? `${path}/${name}` : name));

    for (const child of children) {
      if (this.known.has(child) || !looksGenerated(child)) await this.enter(child);
      else this.deferred.set(child, { isFolder: (await lstat(onDisk(this.root, child))).isDirectory() });
    }
  }

  /** Equal for two files of the same mode exactly when their content is. */
  async contentId(path: RawPath): Promise<string> {
    const file = onDisk(this.root, path);
    return this.files.get(path)?.mode === LINK_MODE ? readlink(file, 'latin1') : sha256OfFiles([file]);
  }
}
