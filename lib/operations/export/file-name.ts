import { sha256 } from '../../base/hash.js';

const LONGEST_NAME = 255;
const KEPT_LENGTH = 200;

/**
 * The file for a cell's id, or for a part of one. An id is percent-encoded, so a short name in another script can pass
 * what a file system allows. Such an id is cut short, and ends in its hash.
 */
export function fileNameOf(id: string, extension: string): string {
  const name = id + extension;
  return name.length <= LONGEST_NAME
    ? name
    : `${id.slice(0, KEPT_LENGTH)}-${sha256(id).slice(0, 16)}${extension}`;
}
