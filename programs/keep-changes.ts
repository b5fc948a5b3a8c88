/**
 * Runs a command, and then copies what it changed in some folders, whose changes would otherwise end with it.
 * Usage: keep-changes ROOT OUT [FOLDER...] -- COMMAND...
 */
import { spawnSync } from 'node:child_process';
import { cpSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellExitCode } from '../lib/base/processes.js';

const [root = '', out = '', ...rest] = process.argv.slice(2);
const folders = rest.slice(0, rest.indexOf('--'));
const [command = '', ...args] = rest.slice(folders.length + 1);

/** Each file and link below `folder`, with a text that changes when it does. */
function list(folder: string, found = new Map<string, string>()): Map<string, string> {
  for (const name of readdirSync(join(root, folder))) {
    const path = join(folder, name);
    const stats = lstatSync(join(root, path));
    if (stats.isDirectory()) list(path, found);
    else if (stats.isFile() || stats.isSymbolicLink())
      found.set(path, [stats.size, stats.mode, stats.ctimeMs].join());
  }
  return found;
}

const before = folders.map((at) => ({ at, files: list(at) }));
const { status, signal } = spawnSync(command, args, { stdio: 'inherit' });
if (status !== 0) process.exit(shellExitCode(status, signal));

const changed = before.flatMap(({ at, files }) => {
  mkdirSync(join(root, at), { recursive: true });
  const after = list(at);
  // A layer can only add to those below it, so a folder that has lost a file is kept whole.
  const isWhole = [...files.keys()].some((path) => !after.has(path));
  const paths = [...after.keys()].filter((path) => isWhole || after.get(path) !== files.get(path));

  mkdirSync(join(out, at), { recursive: true });
  for (const path of paths)
    cpSync(join(root, path), join(out, path), { verbatimSymlinks: true, preserveTimestamps: true });
  return isWhole || paths.length > 0 ? [{ at, isWhole }] : [];
});

mkdirSync(out, { recursive: true });
writeFileSync(join(out, 'changed.json'), JSON.stringify(changed));
