import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { findPackage } from '../../base/find-package.js';
import { parseJson } from '../../base/json.js';
import { isWithin } from '../../base/paths.js';

const names = z.record(z.string(), z.unknown()).default({});
const manifestSchema = z.object({ dependencies: names, optionalDependencies: names });

function addPackage(folder: string, found: Set<string>): void {
  if (found.has(folder)) return;
  found.add(folder);

  const real = realpathSync(folder);
  if (real !== folder) {
    addPackage(real, found);
    return;
  }

  const file = join(folder, 'package.json');
  const manifest = manifestSchema.safeParse(existsSync(file) && parseJson(readFileSync(file, 'utf8'))).data;
  for (const name of Object.keys({ ...manifest?.dependencies, ...manifest?.optionalDependencies })) {
    const dependency = findPackage(name, folder);
    // A linked dependency that resolves outside `node_modules` is skipped, since it may be the user's own source.
    if (dependency && packageOf(realpathSync(dependency))) addPackage(dependency, found);
  }
}

function packageOf(path: string): string | undefined {
  return /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
}

/** What a program needs in order to run: its npm package with that package's dependencies, or else the one file. */
export function filesOfProgram(executable: string): string[] {
  const real = realpathSync(executable);
  const folder = packageOf(real);
  if (!folder) return [real];

  const found = new Set<string>();
  addPackage(folder, found);

  const folders = [...found];
  return folders.filter((path) => !folders.some((other) => other !== path && isWithin(path, other)));
}
