import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

function findRoot(folder: string): string {
  const isRoot = existsSync(join(folder, 'package.json')) || dirname(folder) === folder;
  return isRoot ? folder : findRoot(dirname(folder));
}

const root = findRoot(dirname(fileURLToPath(import.meta.url)));

/** A file that ships with Assay, whether it runs from source or from `dist`. */
export function packagePath(...parts: string[]): string {
  return join(root, ...parts);
}

/** The single-file build of `programs/<name>.ts`. */
export function programPath(name: string): string {
  return packagePath('dist', 'programs', `${name}.mjs`);
}

export function assayVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}
