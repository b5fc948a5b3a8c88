import { readdirSync, statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { InputError, listOf, suggest } from '../../base/input-error.js';
import { displayPath } from '../../base/text-file.js';
import type { Project } from '../../storage/project/project.js';

const SET_FILE = /^[^._].*\.(jsonc?|ya?ml|[ct]sv)$/i;

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** The names of the files in a project's folder of sets. */
export function setFiles({ setsDir }: Project): string[] {
  if (!statSync(setsDir, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(setsDir)
    .filter((name) => SET_FILE.test(name))
    .sort();
}

function onlySet(project: Project): string {
  const files = setFiles(project);
  const [only] = files;
  const folder = displayPath(project.setsDir);

  if (only === undefined) {
    throw new InputError(
      `There is no question set in ${folder}. Make one with "assay init", or name a file with --set.`,
    );
  }
  if (files.length > 1) {
    const names = listOf(files.map((file) => parse(file).name));
    throw new InputError(`There are ${files.length} sets in ${folder}: ${names}. Choose one with --set.`);
  }
  return join(project.setsDir, only);
}

/** The absolute path of the set with this name, or of this file. With no name, the project's only set. */
export function findSet(project: Project, nameOrFile: string | undefined): string {
  if (nameOrFile === undefined) return onlySet(project);

  const files = setFiles(project);
  const [named, ...twins] = files.filter((file) => parse(file).name === nameOrFile);
  if (named !== undefined && twins.length > 0) {
    throw new InputError(
      `The set "${nameOrFile}" could be any of ${listOf([named, ...twins])}. Give the file.`,
    );
  }
  if (named !== undefined) return join(project.setsDir, named);

  const file = ['.', project.root, project.setsDir].map((folder) => resolve(folder, nameOrFile)).find(isFile);
  if (file !== undefined) return file;

  const names = files.map((name) => parse(name).name);
  const known = suggest(nameOrFile, names, `sets in ${displayPath(project.setsDir)}`);
  throw new InputError(`There is no set or file "${nameOrFile}".\n${known}`);
}
