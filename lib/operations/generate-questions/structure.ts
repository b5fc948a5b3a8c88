import { posix } from 'node:path';
import { lineAt } from '../../base/document.js';
import { sha256 } from '../../base/hash.js';
import { groupBy, sortedBy } from '../../base/lists.js';
import type { ReadSyntax } from '../../base/syntax.js';
import type { FileTree } from '../verify/file-tree.js';
import { javascript } from './languages/javascript.js';
import type { Binding, Definition, Language, Subclass } from './languages/language.js';
import { python } from './languages/python.js';
import { parseMarkdown, type Outline } from './markdown.js';
import { NameIndex } from './names.js';

const LANGUAGES = [javascript, python];

const BUILT_OR_INSTALLED = /(^|\/)(node_modules|dist|\.?venv)\/|\.min\.js$/;
const NOT_THE_PROJECTS_OWN = /(^|\/)(vendor|third_party|fixtures)\//;
const TEST_FILE = /(^|\/)(tests?|__tests__)\/|(^|\/)test_[^/]*$|[._](test|spec)\.\w+$/;
/** Code that one reader would count as the project's source, and another would not. */
const PERIPHERAL =
  /(^|[/._-])(tests?|testing|conftest|specs?|e2e|mocks?|fixtures?|bench|benchmarks?|perf|build|scripts?|examples?|demos?|docs?|vendor|third_party)[/._-]/i;
const PROSE = /\.(mdx?|markdown|rst|adoc|txt)$/i;
const HISTORY = /(^|\/)(changelog|changes|history)[^/]*$/i;
/** A longer file is skipped, since it is probably generated and is slow to parse. */
const MOST_PARSED_CHARACTERS = 500_000;

export interface SourceFile {
  definitions: Definition[];
  classes: Subclass[];
  bindings: Binding[];
  importedNames: string[];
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
  /** The source files and documents to ask about, in scattered order, with examples and the like last. */
  readonly sources: string[];
  readonly documents: string[];
  /** Every Markdown file, since one that is not asked about can still make a question ambiguous. */
  readonly everyDocument: string[];
  readonly names: NameIndex;
  private titles: Map<string, string[]> | undefined;
  private readonly parsed = new Map<string, SourceFile>();
  private readonly outlines = new Map<string, Outline>();

  /** `isAskedAbout` limits the files that questions are about. Their answers may still be anywhere in the tree. */
  constructor(
    readonly tree: FileTree,
    private readonly readSyntax: ReadSyntax,
    isAskedAbout: (path: string) => boolean = () => true,
  ) {
    const written = tree.paths.filter((path) => !BUILT_OR_INSTALLED.test(path));
    const own = written.filter((path) => !NOT_THE_PROJECTS_OWN.test(path) && !TEST_FILE.test(path));
    const paths = sortedByHash(own.filter(isAskedAbout), String);

    const sources = paths.filter((path) => languageOf(path) !== undefined);

    this.sources = sortedBy(sources, (path) => Number(PERIPHERAL.test(path)));
    this.documents = paths.filter((path) => /\.md$/i.test(path) && !HISTORY.test(path));
    this.everyDocument = tree.paths.filter((path) => /\.(mdx?|markdown)$/i.test(path));
    this.names = new NameIndex(written, (path) => this.parsableText(path));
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

  /** As evidence gives it: `path:line`. */
  placeOf(path: string, offset: number): string {
    return `${path}:${lineAt(this.tree.text(path), offset)}`;
  }

  /**
   * The source files that have a name in them, apart from tests. Empty when readers could disagree about one, or it is
   * in a language that is not parsed.
   */
  usersOf(name: string): string[] {
    const users = this.names.filesWith(name).filter((path) => !TEST_FILE.test(path) && !PROSE.test(path));
    return users.every((path) => languageOf(path) && !PERIPHERAL.test(path)) ? users : [];
  }

  /** A document's only top-level heading, if no other document has it. */
  uniqueTitleOf(path: string): string | undefined {
    const titlesOf = (file: string) => this.outline(file).headings.filter(({ depth }) => depth === 1);
    const keyOf = (file: string) => titlesOf(file)[0]?.text.toLowerCase() ?? '';
    this.titles ??= groupBy(this.everyDocument, keyOf);

    const [title, ...others] = titlesOf(path);
    return title?.text && others.length === 0 && this.titles.get(keyOf(path))?.length === 1
      ? title.text
      : undefined;
  }

  private parsableText(path: string): string {
    const text = this.tree.text(path);
    return text.length > MOST_PARSED_CHARACTERS ? '' : text;
  }

  private parse(path: string): SourceFile {
    const language = languageOf(path);
    if (!language) return { definitions: [], classes: [], bindings: [], importedNames: [], imports: [] };

    return this.readSyntax(path, this.parsableText(path), (root) => ({
      definitions: language.definitions(root),
      classes: language.classes(root),
      bindings: language.bindings(root),
      importedNames: language.importedNames(root, path, this.tree),
      imports: [...new Set(language.imports(root, path, this.tree))].filter((file) => file !== path).sort(),
    }));
  }
}
