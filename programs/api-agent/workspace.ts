import { resolve } from 'node:path';
import { resolveLinks, isWithin } from '../../lib/base/paths.js';
import { Denied } from './tool.js';

/** Resolves a path that the model wrote, and throws `Denied` if it leads outside the allowed folders. */
export type Confine = (path: string) => string;

export function confineTo(folders: string[]): Confine {
  const allowed = folders.map((folder) => resolveLinks(folder));

  return (path) => {
    const destination = resolveLinks(resolve(path));
    if (allowed.some((folder) => isWithin(destination, folder))) return destination;
    throw new Denied(`${path} is outside the workspace.`);
  };
}
