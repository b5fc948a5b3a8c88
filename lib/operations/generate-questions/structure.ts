import { posix } from 'node:path';
import { sha256 } from '../../base/hash.js';
import { sortedBy } from '../../base/lists.js';
import type { FileTree } from '../verify/file-tree.js';
import { javascript } from './languages/javascript.js';
import type { Binding, Language } from './languages/language.js';
import { python } from './languages/python.js';
import { parseMarkdown, type Outline } from './markdown.js';

const LANGUAGES = [javascript, python];

const NOT_THE_PROJECTS_OWN = /(^|\/)(node_modules|vendor|third_party|dist|fixtures|\.?venv)\/|\.min\.js$/;
const TEST_FILE = /(^|\/)(tests?|__tests__)\/|(^|\/)test_[^/]*$|[._](test|spec)\.\w+$/;
const HISTORY = /(^|\/)(changelog|changes|history)[^/]*$/i;
/** A longer file is skipped, since it is probably generated and is slow to parse. */
const MOST_PARSED_CHARACTERS = 500_000;

export interface SourceFile {
  bindings: Binding[];
  imports: string[];
}

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.includes(posix.extname(path)));
}

/** A fixed order that does not favour the start of the alphabet. */
export function sortedByHash<Entry>(entries: readonly Entry[], nameOf: (entry: Entry) => string): Entry[] {
  return sortedBy(entries, (entry) => sha256(nameOf(entry)));
}

/** A repository's source files and documents. Each is parsed on first use, so that a large repository stays fast. */
export class Structure {
  /** The source files and documents to ask about, in scattered order. */
  readonly sources: string[];
  readonly documents: string[];
  private readonly parsed = new Map<string, SourceFile>();
  private readonly outlines = new Map<string, Outline>();

  /** `isAskedAbout` limits the files that questions are about. Their answers may still be anywhere in the tree. */
  constructor(
    readonly tree: FileTree,
    isAskedAbout: (path: string) => boolean = () => true,
  ) {
    const own = tree.paths.filter((path) => !NOT_THE_PROJECTS_OWN.test(path) && !TEST_FILE.test(path));
    const paths = sortedByHash(own.filter(isAskedAbout), String);

    this.sources = paths.filter((path) => languageOf(path) !== undefined);
    this.documents = paths.filter((path) => /\.md$/i.test(path) && !HISTORY.test(path));
  }

  source(path: string): SourceFile {
    const source = this.parsed.get(path) ?? this.parse(path);
    this.parsed.set(path, source);
    return source;
  }

  outline(path: string): Outline {
    const outline = this.outlines.get(path) ?? parseMarkdown(this.parsableText(path));
    this.outlines.set(path, outline);
    return outline;
  }

  private parsableText(path: string): string {
    const text = this.tree.text(path);
    return text.length > MOST_PARSED_CHARACTERS ? '' : text;
  }

  private parse(path: string): SourceFile {
    const language = languageOf(path);
    if (!language) return { bindings: [], imports: [] };

    const text = this.parsableText(path);
    const syntax = language.parse(path, text);
    const imports = new Set(language.imports(syntax, text, path, this.tree));
    imports.delete(path);

    return { bindings: language.bindings(syntax, text), imports: [...imports].sort() };
  }
}
