import { posix } from 'node:path';
import { omit, uniq } from 'es-toolkit';
import { InputError, listOf } from '../../base/input-error.js';
import { textsWithin } from '../../base/json.js';
import { loadedBy, type Component } from './component.js';
import { ConfigFile } from './config-file.js';
import type { Descriptions, SettingsRule } from './description.js';
import { matches, pathsOf, type Resolved, type SetupTree } from './tree.js';

/** Files of servers that none of the agents reads. They are listed, and their tokens are hidden, all the same. */
const UNREAD: SettingsRule = {
  globs: ['**/.mcp.json', '**/.cursor/mcp.json', '.github/mcp.json'],
  servers: { key: 'mcpServers', format: 'common' },
};
const NO_SETTING = ['$schema', 'hooks', 'enabledPlugins', 'extraKnownMarketplaces'];

/** A settings file, and how each agent that reads it does so. */
export interface SettingsFile {
  config: ConfigFile;
  paths: string[];
  rules: Map<string, SettingsRule>;
  servers: SettingsRule['servers'];
}

export function agentsWith({ rules }: Pick<SettingsFile, 'rules'>, part: keyof SettingsRule): string[] {
  return [...rules].filter(([, rule]) => rule[part]).map(([agent]) => agent);
}

/** `onError` is told of a file that does not parse, and of the agents that read it. */
export async function readSettingsFiles(
  tree: SetupTree,
  visible: Map<string, Resolved>,
  descriptions: Descriptions,
  onError: (file: string, error: unknown, agents: string[]) => void,
): Promise<SettingsFile[]> {
  const found = new Map<string, Omit<SettingsFile, 'config'>>();
  const isActive = ({ unless = [] }: SettingsRule) => !unless.some((path) => tree.find(path));

  for (const [name, file] of visible) {
    const rules = Object.entries(descriptions).flatMap(([agent, { settings }]) => {
      const rule = settings.find((each) => matches(name, each.globs) && isActive(each));
      return rule ? [[agent, rule] as const] : [];
    });
    if (rules.length === 0 && !matches(name, UNREAD.globs)) continue;

    const known = found.get(file.path);
    const all = new Map([...(known?.rules ?? []), ...rules]);
    found.set(file.path, {
      paths: uniq([...(known?.paths ?? []), ...pathsOf(file)]),
      rules: all,
      servers: all.size === 0 ? UNREAD.servers : [...all.values()].find(({ servers }) => servers)?.servers,
    });
  }

  const files: SettingsFile[] = [];
  for (const [path, file] of found) {
    try {
      const config = new ConfigFile(path, await tree.text(path));
      const strict = agentsWith(file, 'isStrict');
      const line = strict.length > 0 ? config.laxLine() : undefined;
      files.push({ ...file, config });
      if (line === undefined) continue;

      for (const agent of strict) file.rules.delete(agent);
      const problem = `${listOf(strict)} ignores a file with a comment or a trailing comma. Remove it.`;
      onError(path, new InputError(problem, { file: path, line }), strict);
    } catch (error) {
      onError(path, error, [...file.rules.keys()]);
    }
  }
  return files;
}

/** What a settings file says beside its hooks, servers and plugins, such as permissions. Null when that is nothing. */
export function settingsComponent(
  tree: SetupTree,
  { config, rules, servers }: SettingsFile,
  isComponent: (path: string) => boolean,
): Component | null {
  const { path } = config;
  const rest = omit(config.value, [...NO_SETTING, servers?.key ?? '']);
  if (Object.keys(rest).every((key) => key === 'version')) return null;

  const texts = textsWithin(rest);
  const named = texts.flatMap((text) => {
    const file = /^\{file:(.*)\}$/.exec(text)?.[1] ?? text;
    return tree.find(posix.join(posix.dirname(path), file)) ?? tree.find(file) ?? [];
  });

  return {
    name: path,
    kind: 'settings',
    place: { file: path },
    loads: loadedBy([...rules.keys()], 'always'),
    paths: [],
    borrowed: pathsOf(
      ...named.filter((file) => /\.(md|txt|toml|[cm]?[jt]s|sh)$/.test(file.path) && !isComponent(file.path)),
    ),
    definition: rest,
    listing: [],
    text: texts.filter((text) => text.includes(' ')).join('\n'),
    removal() {
      const emptied = Object.keys(rest).reduce(
        (file, key) => new ConfigFile(path, file.withValue([key], undefined)),
        config,
      );
      return new Map([[path, emptied.text]]);
    },
  };
}
