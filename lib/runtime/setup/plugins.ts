import { posix } from 'node:path';
import { isObject, objectOf, objectsOf, textOf, textsOf } from '../../base/json.js';
import { known } from '../../base/lists.js';
import { HOME, type ServerFormatName } from '../../domain/setup.js';
import { loadedBy, offerOf, type Component } from './component.js';
import { ConfigFile } from './config-file.js';
import { splitFrontMatter } from './front-matter.js';
import type { ServerTable } from './servers.js';
import { pathsOf, type SetupTree } from './tree.js';

/** Where the set-up has the copy of a plugin that the user has installed. */
export const installedPluginFolder = (id: string) => `${HOME}.assay-plugins/${id.replace(/[^\w@-]/g, '_')}`;

const MANIFESTS = ['.claude-plugin/plugin.json', 'plugin.json', 'gemini-extension.json'];
const LISTED_FILE = /(^|\/)(SKILL\.md$|(agents|commands)\/.+\.(md|toml)$)/;
/** What a plugin is made of, for one that is a whole repository. */
const PARTS = [
  '.claude-plugin',
  '.mcp.json',
  'skills',
  'agents',
  'commands',
  'hooks',
  'output-styles',
  'scripts',
];

export interface Plugin {
  component: Component;
  servers: ServerTable[];
}

interface Switch {
  id: string;
  /** Null when it is nowhere to be found. */
  folder: string | null;
  /** The repository's file that says where it is. */
  marketplace?: string;
  agents: string[];
  format: ServerFormatName;
  place: Component['place'];
  removal: Component['removal'];
}

async function configAt(tree: SetupTree, path: string): Promise<ConfigFile | null> {
  const file = tree.find(path);
  return file && new ConfigFile(file.path, await tree.text(file.path));
}

/** Where a plugin is, if it comes from a marketplace that is in the repository. */
async function findInRepository(
  tree: SetupTree,
  settings: ConfigFile[],
  id: string,
): Promise<Pick<Switch, 'folder' | 'marketplace'> | null> {
  const [name, market = ''] = id.split('@');
  const declared = settings.map(({ value }) =>
    objectOf(objectOf(objectOf(value.extraKnownMarketplaces)[market]).source),
  );
  const roots = declared.flatMap(({ path, source }) => {
    if (source === 'file') return posix.join(textOf(path), '../..');
    return source === 'directory' ? textOf(path) : [];
  });

  for (const root of [...roots, '.']) {
    const { value, path } = (await configAt(tree, posix.join(root, '.claude-plugin/marketplace.json'))) ?? {};
    const source = objectsOf(value?.plugins).find((plugin) => plugin.name === name)?.source;
    if (typeof source !== 'string' || (value?.name !== market && !roots.includes(root))) continue;

    const base = source.startsWith('.') ? '' : textOf(objectOf(value?.metadata).pluginRoot);
    const folder = posix.join(root, base, source).replace(/\/$/, '');
    if (tree.visible(folder).size > 0) return { folder, marketplace: path };
  }
  return null;
}

async function serverTables(tree: SetupTree, folder: string, manifest: ConfigFile | null) {
  const named = textsOf([manifest?.value.mcpServers].flat());
  const paths = new Set(['.mcp.json', ...named].map((path) => posix.join(folder, path)));
  const files = known(await Promise.all([...paths].map((path) => configAt(tree, path))));

  return [
    ...files.map((config) => ({ config, at: 'mcpServers' in config.value ? ['mcpServers'] : [] })),
    ...(manifest && isObject(manifest.value.mcpServers) ? [{ config: manifest, at: ['mcpServers'] }] : []),
  ];
}

export async function readPlugin(
  tree: SetupTree,
  { id, folder, marketplace, agents, format, place, removal }: Switch,
): Promise<Plugin> {
  const component: Component = {
    name: `plugin:${id}`,
    kind: 'plugin',
    place,
    loads: loadedBy(agents, 'on_demand'),
    paths: [],
    borrowed: [],
    listing: [],
    text: '',
    removal,
  };
  if (folder === null) {
    const fault = `it is neither in this repository nor installed. Install it with "claude plugin install ${id}".`;
    return { component: { ...component, fault }, servers: [] };
  }

  const files = (folder === '.' ? PARTS : [folder]).flatMap((path) => [...tree.visible(path)]);
  const paths = pathsOf(...files.map(([, file]) => file));
  await tree.load(paths);

  const listed = files.filter(([name]) => LISTED_FILE.test(name) || name.endsWith('/GEMINI.md'));
  const parts = await Promise.all(
    listed.map(async ([name, { path }]) => splitFrontMatter(name, await tree.text(path))),
  );
  const manifests = await Promise.all(MANIFESTS.map((path) => configAt(tree, posix.join(folder, path))));
  const tables = await serverTables(tree, folder, manifests.find(Boolean) ?? null);
  const plugin = { name: id.replace(/@.*/, ''), folder };

  return {
    component: {
      ...component,
      paths,
      borrowed: known([marketplace]),
      pluginFolder: folder,
      listing: textsOf(parts.map(({ fields }) => fields.description)),
      text: parts.map(({ body }) => body).join('\n'),
      models: textsOf(parts.map(({ fields }) => fields.model)),
      offers: listed.flatMap(([name], index) => {
        const kind = name.endsWith('SKILL.md') ? 'skill' : /(^|\/)agents\//.test(name) && 'subagent';
        return kind ? offerOf(kind, name, parts[index]?.fields ?? {}) : [];
      }),
    },
    servers: tables.map((table) => ({ ...table, format, agents, plugin })),
  };
}

/** The plugins that some settings switch on. A later file overrules an earlier one. */
export async function enabledPlugins(
  tree: SetupTree,
  settings: { config: ConfigFile; agents: string[] }[],
): Promise<Plugin[]> {
  const switches = settings.flatMap((file) =>
    Object.entries(objectOf(file.config.value.enabledPlugins)).map(
      ([id, isOn]) => [id, { ...file, isOn }] as const,
    ),
  );
  const configs = settings.map(({ config }) => config);
  const plugins: Plugin[] = [];

  for (const [id, { config, agents, isOn }] of new Map(switches)) {
    if (!isOn || id.endsWith('@builtin')) continue;

    const at = ['enabledPlugins', id];
    const installed = installedPluginFolder(id);
    const inRepository = await findInRepository(tree, configs, id);
    plugins.push(
      await readPlugin(tree, {
        id,
        folder: tree.visible(installed).size > 0 ? installed : null,
        ...inRepository,
        agents,
        format: 'common',
        place: { file: config.path, line: config.lineOf(at) },
        removal: () => new Map([[config.path, config.withValue(at, false)]]),
      }),
    );
  }
  return plugins;
}
