import { escapeRegExp } from 'es-toolkit';
import type { FileTree } from '../verify/file-tree.js';

const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]{2,}/gu;
/** A name in more files than this is not asked about, which keeps the index and each check small. */
const MOST_FILES = 60;

const KEYWORDS =
  'class|def|function\\*?|interface|enum|namespace|struct|trait|func|fn|const|let|var|val|define';
const MODIFIERS = '(?:(?:static|async|public|private|protected|get|set)\\s+)*';

/**
 * Whatever may give `name` a meaning in some language: a declaration, an assignment, an alias, a method or a key. It is
 * wider than any one parser, because a false match only costs a question, and a miss makes one ambiguous.
 */
function definitionPattern(name: string): RegExp {
  const word = String.raw`(?<![\w$])${escapeRegExp(name)}(?![\w$])`;
  const forms = [
    String.raw`\b(?:${KEYWORDS})\s+${word}`,
    String.raw`${word}(?:<[^=\n]*>)?(?:[ \t]*:[^=\n]+)?[ \t]*:?=(?![=>]|\s*${word})`,
    String.raw`(?<!${word}\s+)\bas\s+${word}`,
    String.raw`^[ \t]*${MODIFIERS}${word}\(.*\)(?::.*)?[ \t]*\{$`,
    String.raw`^[ \t]*["']?${word}["']?:[ \t]*["'\d[]`,
  ];
  return new RegExp(forms.join('|'), 'gm');
}

/** Where each identifier occurs, in files of any language, so that a question can name a thing and not its file. */
export class NameIndex {
  private readonly files = new Map<string, string[]>();

  constructor(
    paths: readonly string[],
    private readonly textOf: FileTree['text'],
  ) {
    for (const path of paths) {
      for (const name of new Set(textOf(path).match(IDENTIFIER))) this.add(name, path);
    }
  }

  /** Empty for a name that is too short or too common to ask about. */
  filesWith(name: string): string[] {
    const files = this.files.get(name) ?? [];
    return files.length > MOST_FILES ? [] : files;
  }

  definitionsIn(path: string, name: string): number {
    return this.textOf(path).match(definitionPattern(name))?.length ?? 0;
  }

  /** Whether `path` defines the name once, and no other file may. */
  isDefinedOnlyIn(name: string, path: string): boolean {
    const files = this.filesWith(name);
    return (
      files.includes(path) && files.every((file) => this.definitionsIn(file, name) === Number(file === path))
    );
  }

  private add(name: string, path: string): void {
    const files = this.files.get(name);
    // The name is copied, because a match would keep the whole text of its file in memory.
    if (!files) this.files.set(Buffer.from(name).toString(), [path]);
    else if (files.length <= MOST_FILES) files.push(path);
  }
}
