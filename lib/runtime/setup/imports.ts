import { posix } from 'node:path';
import { uniqBy } from 'es-toolkit';
import { lineAt } from '../../base/document.js';
import { HOME } from '../../domain/setup.js';
import { loadsFor, raise, type Component, type Edits, type Problem } from './component.js';
import type { FileComponents } from './file-components.js';
import type { Resolved, SetupTree } from './tree.js';

const CODE = /^ {0,3}(```|~~~)[^]*?^ {0,3}\1|`[^`\n]+`|<!--[^]*?-->/gm;
const IMPORT = /(?<=^|[\s(*_>])@((?:[^\s\\]|\\ )+)/gm;
const MARKDOWN_LINK = /\]\(<?([^\s)>#]+\.(?:mdx?|txt))(?:#[^)]*)?>?\)/g;
/** Other words after an `@` are packages and people. */
const LOOKS_LIKE_FILE = /^(\.\.?|~)?\/|\.(mdc?|txt|json|ya?ml|toml)$/i;

interface Reference {
  target: string;
  /** As it is written. */
  whole: string;
  offset: number;
}

function referencesIn(text: string, pattern: RegExp): Reference[] {
  const prose = text.replace(CODE, (code) => code.replace(/[^\n]/g, ' '));
  return [...prose.matchAll(pattern)].map(({ 0: whole, 1: target = '', index: offset }) => ({
    target,
    whole,
    offset,
  }));
}

/** The `@path` references of a text, without the anchors and the punctuation that follow them. */
function importsIn(text: string): Reference[] {
  return referencesIn(text, IMPORT).map(({ target, offset }) => {
    const written = target.replace(/#.*/, '').replace(/[.,;:!?)*_]+$/, '');
    return { target: written.replaceAll('\\ ', ' '), whole: `@${written}`, offset };
  });
}

export function importPath(from: string, target: string): string {
  return target.startsWith(HOME) || posix.isAbsolute(target)
    ? target
    : posix.join(posix.dirname(from), target);
}

function whyMissing(tree: SetupTree, path: string, { whole, target }: Reference): string | null {
  if (path.startsWith(HOME))
    return `${whole} is not loaded: only an arm with "personal" imports from your home, and only Markdown.`;
  if (!tree.resolve(path)) return `${whole} is outside the repository, so no agent gets it. Move it inside.`;
  if (!LOOKS_LIKE_FILE.test(target) || tree.visible(path).size > 0) return null;
  return `${whole} names no file that git knows, so the import does nothing. Correct the path, or add the file.`;
}

/** Follows imports and Markdown links from the instruction files. */
export class Imports {
  readonly problems: Problem[] = [];
  /** For each imported file: the places that import it. */
  private readonly sites = new Map<string, { file: string; reference: Reference }[]>();

  constructor(
    private readonly tree: SetupTree,
    private readonly files: FileComponents,
  ) {}

  /** `chain` holds the files that led here. */
  async follow(importer: Component, name: string, agent: string, chain: string[] = []): Promise<void> {
    const { file } = importer.place;
    const text = await this.tree.text(file);

    for (const reference of importsIn(text)) {
      const path = importPath(name, reference.target);
      const found = this.tree.find(path) ?? this.tree.find(importPath(file, reference.target));
      const report = (message: string) =>
        this.problems.push({ file, line: lineAt(text, reference.offset), message, agents: [agent], path });

      if (!found) {
        const reason = whyMissing(this.tree, path, reference);
        if (reason) report(reason);
      } else if ([...chain, file].includes(found.path)) {
        report(
          `${reference.whole} closes a cycle of imports: ${[...chain, file, found.path].join(' → ')}. Remove one.`,
        );
      } else {
        const imported = await this.borrow('instructions', found);
        this.sites.get(found.path)?.push({ file, reference });
        if (raise(imported, agent, loadsFor(importer, agent)))
          await this.follow(imported, found.path, agent, [...chain, file]);
      }
    }
  }

  /** Adds the documents that an instruction file links to, which an agent may go and read. */
  async addLinked(source: Component): Promise<void> {
    const { file } = source.place;

    for (const { target } of referencesIn(await this.tree.text(file), MARKDOWN_LINK)) {
      const found = this.tree.find(posix.join(target.startsWith('/') ? '.' : posix.dirname(file), target));
      if (!found) continue;

      const linked = await this.borrow('document', found);
      for (const agent of Object.keys(source.loads)) raise(linked, agent, 'on_demand');
    }
  }

  private async borrow(kind: Component['kind'], found: Resolved): Promise<Component> {
    const isKnown = this.files.all.has(found.path);
    const component = this.files.all.get(found.path) ?? (await this.files.add(kind, found.path, found));
    if (isKnown && (kind === 'document' || this.sites.has(found.path))) return component;

    this.sites.set(found.path, []);
    if (isKnown) {
      // Some agent loads it without an import, so the file goes too.
      const removeFile = component.removal.bind(component);
      component.removal = async () =>
        new Map([...(await this.withoutImportsOf(found.path)), ...(await removeFile())]);
      return component;
    }

    component.borrowed = component.paths.splice(0);
    if (kind === 'document') component.removal = () => new Map([[found.path, null]]);
    else component.removal = () => this.withoutImportsOf(found.path);
    return component;
  }

  private async withoutImportsOf(path: string): Promise<Edits> {
    const edits: Edits = new Map();
    const sites = uniqBy(this.sites.get(path) ?? [], ({ file, reference }) => `${file} ${reference.offset}`);
    // Cutting the last first leaves the offsets of the others as they are.
    const lastFirst = sites.sort((a, b) => b.reference.offset - a.reference.offset);

    for (const { file, reference } of lastFirst) {
      const { offset, whole } = reference;
      const text = edits.get(file) ?? (await this.tree.text(file));
      edits.set(file, text.slice(0, offset) + text.slice(offset + whole.length));
    }
    return edits;
  }
}
