import { posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { parseJson, textOf, textsWithin } from '../../base/json.js';
import { isWithin } from '../../base/paths.js';
import type { ComponentKind } from '../../domain/setup.js';
import { offerOf, raise, type Component } from './component.js';
import type { FileRule } from './description.js';
import { splitFrontMatter } from './front-matter.js';
import { commandsIn, filesOfCommands } from './scripts.js';
import { matches, pathsOf, type Resolved, type SetupTree } from './tree.js';

/** What a file is meant to be, even where no agent looks for it. */
const KINDS: [ComponentKind, RegExp][] = [
  ['skill', /(^|\/)\.[\w/]+\/skills?\/.+\/SKILL\.md$/i],
  ['command', /(^|\/)\.[\w/]+\/(commands?|prompts)\/.+\.(md|toml)$/],
  ['subagent', /(^|\/)\.[\w/]+\/agents?\/.+\.(md|toml)$/],
  ['instructions', /(^|\/)((CLAUDE|AGENTS|GEMINI)(\.local|\.override)?|copilot-instructions)\.md$/i],
  [
    'instructions',
    /(^|\/)\.(\w+\/rules|github\/instructions)\/.+\.mdc?$|(^|\/)\.(cursor|windsurf|cline)rules$/,
  ],
];
const LISTED: ComponentKind[] = ['skill', 'command', 'subagent'];
const TEXT_FILE = /\.(mdc?|txt)$/i;

/** The components that are files, each once however many links lead to it. */
export class FileComponents {
  /** By the real path of their main file. */
  readonly all = new Map<string, Component>();
  /** The files in which an agent follows `@path`. */
  readonly importers: { component: Component; name: string; agent: string }[] = [];

  constructor(
    private readonly tree: SetupTree,
    /** The files that may be components, by the names that an agent would open them by. */
    private readonly visible: Map<string, Resolved>,
  ) {}

  /** Adds what one agent loads. */
  async addRules(agent: string, rules: FileRule[]): Promise<void> {
    const active = rules.filter(({ unless = [] }) => !unless.some((path) => this.tree.find(path)));

    const anywhere = active.flatMap(({ globs, isAnywhere }) => (isAnywhere ? globs : []));
    const named = [...this.tree.files.keys()].filter((path) => matches(path, anywhere));
    const candidates = new Map([...this.visible, ...named.flatMap((path) => [...this.tree.visible(path)])]);

    for (const [name, file] of candidates) {
      const rule = active.find(({ globs }) => matches(name, globs));
      if (!rule) continue;

      const isKnown = this.all.has(file.path);
      const component = await this.add(rule.kind, name, file);
      if (!isKnown && rule.kind === 'instructions' && !this.visible.has(name))
        component.borrowed = component.paths.splice(0);

      const text = await this.tree.text(file.path);
      const { fields } = splitFrontMatter(name, text);
      raise(component, agent, typeof rule.loads === 'string' ? rule.loads : rule.loads(fields, text));
      if (rule.runsCommands) await this.addScripts(component);
      if (rule.imports) this.importers.push({ component, name, agent });
    }
  }

  /** Adds the files that look like components, and that no agent's rule has taken. */
  async addUnclaimed(isClaimed: (path: string) => boolean): Promise<void> {
    for (const [name, file] of this.visible) {
      const kind = KINDS.find(([, pattern]) => pattern.test(name))?.[0];
      if (kind && !isClaimed(file.path)) await this.add(kind, name, file);
    }
  }

  /** The component whose main file is `file`. A link, such as CLAUDE.md to AGENTS.md, goes with its target. */
  async add(kind: ComponentKind, name: string, file: Resolved): Promise<Component> {
    const own = kind === 'skill' ? posix.dirname(name) : name;
    const parts = kind === 'skill' ? [...this.tree.visible(own).values()] : [file];
    const component = this.all.get(file.path) ?? (await this.create(kind, own, file.path, parts));

    if (file.links.length === 0) component.name = own;
    component.paths = uniq([...component.paths, ...pathsOf(...parts)]).filter(
      (path) => !component.borrowed.includes(path),
    );
    this.all.set(file.path, component);
    return component;
  }

  private async addScripts(component: Component): Promise<void> {
    const lines = textsWithin(parseJson(await this.tree.text(component.place.file)));
    const { paths, borrowed } = await filesOfCommands(this.tree, lines.flatMap(commandsIn), {});
    component.paths = uniq([...component.paths, ...paths]);
    component.borrowed = borrowed;
  }

  private async create(
    kind: ComponentKind,
    name: string,
    main: string,
    parts: Resolved[],
  ): Promise<Component> {
    const { tree } = this;
    const { fields, body } = splitFrontMatter(main, await tree.text(main));
    const others = parts.map(({ path }) => path).filter((path) => path !== main && TEXT_FILE.test(path));
    const home = kind === 'skill' ? posix.dirname(main) : main;
    const description =
      textOf(fields.description) || (LISTED.includes(kind) ? (/\w.*/.exec(body)?.[0] ?? '') : '');

    const component: Component = {
      name,
      kind,
      place: { file: main },
      loads: {},
      paths: [],
      borrowed: [],
      listing: description ? [description] : [],
      text: [body, ...(await Promise.all(others.map((path) => tree.text(path))))].join('\n'),
      models: LISTED.includes(kind) && typeof fields.model === 'string' ? [fields.model] : undefined,
      offers: kind === 'skill' || kind === 'subagent' ? offerOf(kind, main, fields) : undefined,
      // A link to the folder that holds it serves other components too.
      removal() {
        const isOwn = (path: string) =>
          isWithin(path, home) || isWithin(tree.resolve(path)?.path ?? '', home);
        return new Map([...component.paths, ...component.borrowed].filter(isOwn).map((path) => [path, null]));
      },
    };
    return component;
  }
}
