import { existsSync, lstatSync, readlinkSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

const MOST_LINKS = 40;

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Undefined when nothing is at `path`. Unlike Node's `throwIfNoEntry`, this covers a folder above it that is now a file. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Resolves the symbolic links in an absolute path. Unlike `realpath`, it works when the target does not exist. */
export function resolveLinks(path: string, linksFollowed = 0): string {
  if (existsSync(path)) return realpathSync(path);

  const folder = resolveLinks(dirname(path), linksFollowed);
  const entry = join(folder, basename(path));
  const isFollowed = linksFollowed < MOST_LINKS && isLink(entry);
  return isFollowed ? resolveLinks(resolve(folder, readlinkSync(entry)), linksFollowed + 1) : entry;
}
