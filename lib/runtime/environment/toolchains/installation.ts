import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from 'es-toolkit';
import { isWithin } from '../../../base/paths.js';
import type { Toolchain } from '../../../domain/environment.js';
import { SYSTEM_FOLDERS } from '../../sandbox/mounts.js';
import { filesOfProgram } from '../../sandbox/program-files.js';

/** A folder with one of these beside its `bin` is the install of one toolchain. */
const SIGNS_OF_INSTALL = ['lib', 'libexec', 'pkg/tool', 'pyvenv.cfg'];
/** An install's own registry settings. */
const SETTINGS = ['etc/npmrc', 'pip.conf', 'conf/settings.xml', '.condarc'];
/** Debian keeps these parts of its Java packages in `/etc`. */
const JAVA_SETTINGS = /^java-\d+-openjdk$/;
const MAVEN_SETTINGS = ['/etc/maven/m2.conf', '/etc/maven/logging'];

export const isInSystem = (path: string) => SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));

/** The words of a script's first line, after `#!`. */
export function shebangOf(path: string): string[] {
  const start = Buffer.alloc(512);
  const file = openSync(path, 'r');
  const length = readSync(file, start);
  closeSync(file);

  const text = start.toString('utf8', 0, length);
  // Python's installers write a line for the shell where the interpreter's path is long.
  const line = /^#!\/bin\/sh\n'''exec' ['"]?([^'"\n ]+)/.exec(text) ?? /^#!(.*)/.exec(text);
  return line?.[1]?.trim().split(/\s+/) ?? [];
}

function prefixOf(program: string, isTooWide: (folder: string) => boolean): string | undefined {
  const homebrew = /^(.*)\/Cellar\//.exec(program)?.[1];
  const prefix = homebrew ?? (basename(dirname(program)) === 'bin' ? dirname(dirname(program)) : undefined);
  const isInstall = prefix !== undefined && SIGNS_OF_INSTALL.some((sign) => existsSync(join(prefix, sign)));
  return isInstall && !isTooWide(prefix) ? prefix : undefined;
}

function debianSettings(program: string): string[] {
  if (program.startsWith('/usr/share/maven/')) return MAVEN_SETTINGS;
  if (!program.startsWith('/usr/lib/jvm/')) return [];
  return readdirSync('/etc').flatMap((name) => (JAVA_SETTINGS.test(name) ? `/etc/${name}` : []));
}

/**
 * Adds what the program at `path` needs in order to run: each link on the way to it, its install, and its interpreter.
 * A folder that `isTooWide`, such as a home, is never shown.
 */
export function addInstallation(
  toolchain: Toolchain,
  path: string,
  isTooWide: (folder: string) => boolean,
): void {
  const prefix = prefixOf(path, isTooWide);
  const isLink = lstatSync(path).isSymbolicLink();

  // A link in a shared folder says nothing of its neighbours, but a virtual environment is found through its links.
  if (prefix && (!isLink || existsSync(join(prefix, 'pyvenv.cfg')))) {
    if (!isInSystem(prefix)) toolchain.mounts.push(prefix);
    toolchain.hide.push(...SETTINGS.map((name) => join(prefix, name)).filter((file) => existsSync(file)));
  }

  if (isLink) {
    const target = resolve(realpathSync(dirname(path)), readlinkSync(path));
    if (!isInSystem(path)) toolchain.links[path] = target;
    addInstallation(toolchain, target, isTooWide);
    return;
  }

  const files = filesOfProgram(path).filter((file) => !isInSystem(file) && !isTooWide(file));
  const isSeenByName = isInSystem(path) || realpathSync(path) === path;
  toolchain.mounts.push(...files, ...(isSeenByName ? [] : [path]), ...debianSettings(path));

  const [interpreter] = shebangOf(path);
  if (!interpreter || !existsSync(interpreter)) return;
  addInstallation(toolchain, interpreter, isTooWide);

  // `pip install --user` puts a script's packages in the user's home, beside those of other Pythons.
  const userBase = dirname(dirname(path));
  if (!prefix && basename(interpreter).startsWith('python') && basename(userBase) === '.local') {
    const libraries = attempt(() => readdirSync(join(userBase, 'lib')))[1] ?? [];
    toolchain.mounts.push(
      ...libraries.filter((name) => /^python/.test(name)).map((name) => join(userBase, 'lib', name)),
    );
    toolchain.env.PYTHONUSERBASE = userBase;
  }
}
