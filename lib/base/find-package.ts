import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Finds a package as Node does, from the folder of the package that needs it. Links are not followed. */
export function findPackage(name: string, from: string): string | undefined {
  const candidate = join(from, 'node_modules', name);
  if (existsSync(candidate)) return candidate;
  return dirname(from) === from ? undefined : findPackage(name, dirname(from));
}
