import { readdirSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { InputError, listOf, suggest } from '../../base/input-error.js';
import { isFile, isFolder } from '../../base/paths.js';
import { displayPath } from '../../base/text-file.js';
import type { Project } from '../../storage/project/project.js';
import type { ExtensionEntry } from '../extensions/extensions.js';

const SET_FILE = /^[^._].*\.(jsonc?|ya?ml|[ct]sv)$/i;

/** The names of the files in a project's folder of sets. */
export function setFiles({ setsDir }: Project): string[] {
  if (!isFolder(setsDir)) return [];
  return readdirSync(setsDir)
    .filter((name) => SET_FILE.test(name))
    .sort();
}

export function hasSet(project: Project, name: string): boolean {
  return setFiles(project).some((file) => parse(file).name === name);
}

type Sources = ReadonlyMap<string, ExtensionEntry>;

function placeOfSets({ setsDir }: Project, sources: Sources): string {
  return `${displayPath(setsDir)}${sources.size > 0 ? ' and the extensions' : ''}`;
}

function onlySet(project: Project, sources: Sources): string | ExtensionEntry {
  const files = setFiles(project);
  const [only] = [...files.map((file) => join(project.setsDir, file)), ...sources.values()];
  const folder = displayPath(project.setsDir);

  if (only === undefined) {
    throw new InputError(
      `There is no question set in ${folder}. Run "assay init" first, make tasks with "assay generate --tasks 100", or name a file with --set.`,
    );
  }

  const names = [...files.map((file) => parse(file).name), ...sources.keys()];
  if (names.length === 1) return only;
  throw new InputError(
    `There are ${names.length} sets in ${placeOfSets(project, sources)}: ${listOf(names)}. Choose one with --set.`,
  );
}

/** The absolute path of the set with this name or of this file, or else the source with this name. With no name, the only one. */
export function findSet(
  project: Project,
  nameOrFile: string | undefined,
  sources: Sources,
): string | ExtensionEntry {
  if (nameOrFile === undefined) return onlySet(project, sources);

  const files = setFiles(project);
  const [named, ...twins] = files.filter((file) => parse(file).name === nameOrFile);
  if (named !== undefined && twins.length > 0) {
    throw new InputError(
      `The set "${nameOrFile}" could be any of ${listOf([named, ...twins])}. Give the file.`,
    );
  }
  if (named !== undefined) return join(project.setsDir, named);

  const source = sources.get(nameOrFile);
  if (source) return source;

  const file = ['.', project.root, project.setsDir].map((folder) => resolve(folder, nameOrFile)).find(isFile);
  if (file !== undefined) return file;

  const names = [...files.map((name) => parse(name).name), ...sources.keys()];
  const known = suggest(nameOrFile, names, `sets in ${placeOfSets(project, sources)}`);
  throw new InputError(`There is no set or file "${nameOrFile}".\n${known}`);
}
