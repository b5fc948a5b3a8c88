import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { uniqBy } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { isWithin } from '../../base/paths.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import { diskFile, listFolder, type SubjectFile } from '../../runtime/sandbox/subject-files.js';
import type { Project } from '../../storage/project/project.js';
import { importedFiles } from '../extensions/bundle.js';

/** The files of a `command` grader, once stored. */
export interface StoredCommand {
  /** With each path of the repository made relative, so that it names the stored copy. */
  command: string[];
  tree: string;
  /** The first file that the command names. It is part of the key, so no agent may see it. */
  script?: string;
}

const INSTALLED = /(^|\/)(\.?venv|node_modules)\//;
const SCRIPT = /^[\w./-]+\.([cm]?[jt]s|py|sh|rb)$/;

const statOf = (path: string) => {
  try {
    return statSync(path);
  } catch {
    // A word of a command may be too long to be a path, or hold a script.
    return undefined;
  }
};

async function filesAt(root: string, path: string): Promise<SubjectFile[]> {
  const given = resolve(root, path);
  const stats = statOf(given);
  if (!isWithin(given, root) || given === root) {
    throw new InputError(`the grader's file ${path} is not inside the repository. Move it there.`);
  }
  if (!stats)
    throw new InputError(
      `the grader's file ${path} does not exist. Give its path from the repository's root.`,
    );

  const stored = relative(root, given);
  if (!stats.isDirectory()) return [await diskFile(realpathSync(given), stored)];
  return (await listFolder(given)).map((file) => ({ ...file, path: join(stored, file.path) }));
}

/** A word of a command as the stored copy has it. */
function storedWord(root: string, word: string, index: number): string {
  const path = resolve(root, word);
  const isOnPath = index === 0 && !word.includes('/');
  if (isOnPath || !isWithin(path, root) || !statOf(path)?.isFile()) return word;

  // An interpreter finds its packages by its own place, so it runs where it is installed.
  const real = realpathSync(path);
  if (index === 0 && (INSTALLED.test(relative(root, path)) || !isWithin(real, root))) return path;

  // A linked script's imports are beside the file that it leads to.
  if (real !== path && isWithin(real, root)) return `./${relative(root, real)}`;
  return isAbsolute(word) ? `./${relative(root, path)}` : word;
}

/** Stores the files that a command names, the files that those import, and `extra`. */
export async function storeCommand(
  project: Project,
  written: string[],
  extra: string[],
): Promise<StoredCommand> {
  const { root } = project;
  const command = written.map((word, index) => storedWord(root, word, index));

  // A first word with no slash is looked up on PATH, whatever the repository holds.
  const words = command.filter((word, index) => !isAbsolute(word) && (index > 0 || word.includes('/')));
  // A script that does not exist is kept, so that `filesAt` reports it.
  const named = words.filter(
    (word) => statOf(resolve(root, word))?.isFile() ?? (SCRIPT.test(word) && command.indexOf(word) < 2),
  );
  const imported = await Promise.all(named.map((file) => importedFiles(root, file)));

  const files = await Promise.all(
    [...named, ...imported.flat(), ...extra].map((path) => filesAt(root, path)),
  );
  const tree = await storeFiles(
    project,
    uniqBy(files.flat(), ({ path }) => path),
  );
  return { command, tree, script: named[0] && resolve(root, named[0]) };
}
