import type { JsonObject } from '../../base/json.js';
import type { ComponentKind, Loads, ServerFormatName } from '../../domain/setup.js';

/** Globs start at the repository's root, or with `~/` at the user's home. */
export interface FileRule {
  kind: ComponentKind;
  /** For a skill they match its `SKILL.md`, and the component is that file's folder. */
  globs: string[];
  loads: Loads | ((frontMatter: JsonObject, text: string) => Loads);
  /** `@path` in such a file brings in another. */
  imports?: true;
  /** Such a file is JSON whose texts are lines of shell, and the scripts that they run belong to it. */
  runsCommands?: true;
  /** The agent passes over these files when any of those exists. */
  unless?: string[];
  /** The globs also match files that are not set-up by their name or folder. */
  isAnywhere?: true;
}

/** A JSON or TOML file that may hold hooks, servers, plugins and other settings. */
export interface SettingsRule {
  globs: string[];
  unless?: string[];
  /** The agent ignores the whole file if it has a comment or a trailing comma. */
  isStrict?: true;
  hooks?: true;
  servers?: { key: string; format: ServerFormatName };
  /** It switches on plugins from marketplaces, as Claude Code's settings do. */
  plugins?: true;
  /** The servers that it switches off, wherever they are defined. */
  serversOff?: (settings: JsonObject) => string[];
  /** The files that it tells the agent to load. */
  files?: (settings: JsonObject) => FileRule[];
}

/** The files and settings that make up one agent's set-up. Of the rules that match a file, the first holds. */
export interface SetupDescription {
  files: FileRule[];
  settings: SettingsRule[];
  /** Folders in which any other file may matter to it, such as the data that a hook reads. */
  folders: string[];
  /** The files and folders in the user's home that `personal` takes. None holds credentials or history. */
  personal: string[];
  /** Globs of the manifests of plugins that it loads without being told to. */
  installedPlugins?: { manifests: string[]; format: ServerFormatName };
  /** The kinds that only a native arm gives it. */
  nativeOnly: ComponentKind[];
}

/** By kind of agent. */
export type Descriptions = Record<string, SetupDescription>;

/** A rule for files that are listed to the model by their description, and read when they are used. */
export function onDemand(kind: ComponentKind, ...globs: string[]): FileRule {
  return { kind, globs, loads: 'on_demand' };
}

/** For a rule file, which waits for a matching path if its front matter names any. */
export function alwaysUnlessScoped(frontMatter: JsonObject): Loads {
  const scope = frontMatter.paths ?? frontMatter.applyTo ?? '**';
  return [scope].flat().every((glob) => glob === '**' || glob === '**/*') ? 'always' : 'on_demand';
}
