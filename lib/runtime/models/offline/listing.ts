import { posix } from 'node:path';
import type { Line } from './evidence.js';
import type { ParsedQuestion } from './question.js';

const ASKS_FOR_FILES = /^(which|what) files\b/i;
const TOP_FOLDER = /\bin the (?:repository's )?top folder/i;
/** A folder's name may have spaces where its end is clear: in backticks, or at the end of a generated question. */
const FOLDER_FORMS = [
  /\bin the (?:folder|directory) `([^`]*[^`/])\/?`/i,
  /\blie directly in the folder ([^?,]*[^?,/])\/?\?/,
  /\bin the (?:folder|directory) ([\w@./-]*\w)/i,
];
const GLOB_CHARACTER = /[*?[\]{}]/g;
const EXTENSION = /\bextension `?\.?(\w+)/i;
const ASKS_FOR_IMPORTS = /\bimport/i;
const IMPORT_LINE = /^\s*(import|from\s+\S+\s+import)\b|\b(from\s+|require\()['"]\./;
/** A file that is imported by the name of its folder. */
const FOLDERS_OWN = ['__init__', 'index'];

/** How to answer a question that asks for a list of files, rather than for lines in a file. */
export interface OfflineListing {
  glob: string;
  /** The file whose lines `choose` needs. */
  file?: string;
  choose(paths: string[], lines: Line[]): string[];
}

function importedName(path: string): string {
  const { dir, name } = posix.parse(path);
  return FOLDERS_OWN.includes(name) ? posix.basename(dir) : name;
}

/** Goes by names alone, so it also takes a file that only shares its name with an import. */
function importsOf(file: string): OfflineListing {
  return {
    glob: `**/*${posix.extname(file)}`,
    file,
    choose(paths, lines) {
      const imports = lines.filter(({ text }) => IMPORT_LINE.test(text));
      const words = new Set(imports.flatMap(({ text }) => text.match(/[\w-]+/g) ?? []));
      return paths.filter((path) => path !== file && words.has(importedName(path)));
    },
  };
}

function filesIn(folder: string, extension: string): OfflineListing {
  return {
    glob: posix.join(folder.replace(GLOB_CHARACTER, '\\$&'), `*.${extension}`),
    choose: (paths) =>
      paths.filter((path) => posix.dirname(path) === folder).map((path) => posix.basename(path)),
  };
}

function folderIn(text: string): string | undefined {
  return TOP_FOLDER.test(text) ? '.' : FOLDER_FORMS.map((form) => form.exec(text)?.[1]).find(Boolean);
}

export function listingFor({ text, file }: ParsedQuestion): OfflineListing | undefined {
  if (!ASKS_FOR_FILES.test(text)) return undefined;
  if (file) return ASKS_FOR_IMPORTS.test(text) ? importsOf(file) : undefined;

  const folder = folderIn(text);
  const extension = EXTENSION.exec(text)?.[1];
  return folder && extension ? filesIn(posix.normalize(folder), extension) : undefined;
}
