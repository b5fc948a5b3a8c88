import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { uniqBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { git } from '../../base/git.js';
import { sha256 } from '../../base/hash.js';
import type { Subject } from '../../domain/item.js';

/** A file that may go into a snapshot: a blob of a repository, a file on disk, or a text. */
export interface SubjectFile {
  path: string;
  /** As git writes it, such as `100644`. */
  mode: string;
  hash: string;
  /** A blob with `text` is one that the repository does not have. */
  from: { repository: string; text?: string } | { file: string } | { text: string };
}

export interface SubjectListing {
  files: SubjectFile[];
  /** Submodules that are not checked out, whose files are therefore absent. */
  missingSubmodules: string[];
}

const SUBMODULE_MODE = '160000';
export const LINK_MODE = '120000';

async function listCommit(repository: string, commit: string, prefix = ''): Promise<SubjectListing> {
  const listing: SubjectListing = { files: [], missingSubmodules: [] };

  for (const line of (await git(repository, ['ls-tree', '-r', '-z', '--full-tree', commit])).split('\0')) {
    const [, mode, hash = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    if (mode === undefined) continue;

    if (mode !== SUBMODULE_MODE) {
      listing.files.push({ path: prefix + path, mode, hash, from: { repository } });
      continue;
    }

    const inner = await listCommit(join(repository, path), hash, `${prefix}${path}/`).catch(() => null);
    listing.files = listing.files.concat(inner?.files ?? []);
    listing.missingSubmodules.push(...(inner?.missingSubmodules ?? [prefix + path]));
  }
  return listing;
}

export function modeOf(stats: Stats): string {
  if (stats.isSymbolicLink()) return LINK_MODE;
  return stats.mode & 0o100 ? '100755' : '100644';
}

/** The file on disk at `file`, to appear in a snapshot at `path`. */
export async function diskFile(file: string, path: string): Promise<SubjectFile> {
  const mode = modeOf(await lstat(file));
  return {
    path,
    mode,
    hash: sha256(await (mode === LINK_MODE ? readlink(file) : readFile(file))),
    from: { file },
  };
}

export function textFile(path: string, text: string, mode = '100644'): SubjectFile {
  return { path, mode, hash: sha256(text), from: { text } };
}

async function walk(folder: string): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => name !== '.git');
  const nested = entries.map(async (entry) => {
    if (entry.isDirectory()) return walk(join(folder, entry.name));
    return entry.isFile() || entry.isSymbolicLink() ? [join(folder, entry.name)] : [];
  });
  return (await Promise.all(nested)).flat();
}

export async function listFolder(folder: string): Promise<SubjectFile[]> {
  const limit = pLimit(8);
  return Promise.all((await walk(folder)).map((file) => limit(() => diskFile(file, relative(folder, file)))));
}

/** Every file of a subject, of which an image has none on the host. `root` is the project's repository. */
export async function listSubject(root: string, subject: Subject): Promise<SubjectListing> {
  if (subject.kind === 'folder') return { files: await listFolder(subject.folder), missingSubmodules: [] };
  if (subject.kind === 'image') return { files: [], missingSubmodules: [] };

  const listing = await listCommit(subject.repository ?? root, subject.commit);
  const edits = new Map(Object.entries(subject.edits ?? {}));
  const files = listing.files.flatMap((file) => {
    const text = edits.get(file.path);
    if (text === undefined) return file;
    return text === null ? [] : { ...file, hash: sha256(text), from: { ...file.from, text } };
  });
  const added = subject.overlay === undefined ? [] : await listFolder(subject.overlay);
  return { ...listing, files: uniqBy([...added, ...files], ({ path }) => path) };
}
