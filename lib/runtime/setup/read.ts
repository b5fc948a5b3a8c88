import { posix } from 'node:path';
import { pickBy, uniq } from 'es-toolkit';
import { InputError } from '../../base/input-error.js';
import { isWithin } from '../../base/paths.js';
import { HOME } from '../../domain/setup.js';
import { isSetupFile } from '../sandbox/exclusions.js';
import { loadsFor, raise, type Component, type Problem } from './component.js';
import type { Descriptions, FileRule } from './description.js';
import { FileComponents } from './file-components.js';
import { hookComponents } from './hooks.js';
import { Imports } from './imports.js';
import { enabledPlugins, readPlugin, type Plugin } from './plugins.js';
import { serverEntries, type ServerEntry, type ServerTable } from './servers.js';
import { agentsWith, readSettingsFiles, settingsComponent, type SettingsFile } from './settings.js';
import { matches, type Resolved, type SetupTree } from './tree.js';

/** Everything that a team gives its agents, as found in one tree. */
export interface Setup {
  tree: SetupTree;
  components: Component[];
  /** The settings files, and the links that lead to them. */
  settingsPaths: string[];
  servers: ServerEntry[];
  problems: Problem[];
  /** Settings files that do not parse, with the agents that read them. */
  unreadable: { file: string; error: InputError; agents: string[] }[];
}

const isCandidate = (path: string) => isSetupFile(path) || path.startsWith(HOME);

function agentsOf(path: string, descriptions: Descriptions): string[] {
  const reads = ({ files, folders }: Descriptions[string]) =>
    folders.some((folder) => isWithin(path, folder)) || files.some(({ globs }) => matches(path, globs));
  return Object.keys(pickBy(descriptions, reads));
}

async function linkProblems(
  tree: SetupTree,
  paths: string[],
  descriptions: Descriptions,
): Promise<Problem[]> {
  const dead = paths.filter((path) => tree.visible(path).size === 0);

  return Promise.all(
    dead.map(async (file) => {
      const how = tree.resolve(file) ? 'which git does not know' : 'outside the repository';
      const message = `this is a link to ${await tree.text(file)}, ${how}, so no agent gets it. Commit what it leads to.`;
      // What it should lead to is unknown, so it is tried as a file, a folder of skills and one skill.
      const guesses = [file, `${file}/x/SKILL.md`, `${file}/SKILL.md`];
      return {
        file,
        line: 1,
        message,
        agents: uniq(guesses.flatMap((path) => agentsOf(path, descriptions))),
      };
    }),
  );
}

async function pluginsOf(
  tree: SetupTree,
  settings: SettingsFile[],
  descriptions: Descriptions,
): Promise<Plugin[]> {
  const switching = settings
    .map((file) => ({ config: file.config, agents: agentsWith(file, 'plugins') }))
    .filter(({ agents }) => agents.length > 0);
  // The home's settings come first and local ones last, since a later file overrules an earlier one.
  const rank = ({ config: { path } }: (typeof switching)[number]) =>
    Number(path.includes('.local.')) - Number(path.startsWith(HOME));
  const plugins = await enabledPlugins(
    tree,
    switching.sort((a, b) => rank(a) - rank(b)),
  );

  for (const [agent, { installedPlugins }] of Object.entries(descriptions)) {
    if (!installedPlugins) continue;

    for (const file of [...tree.files.keys()].filter((path) => matches(path, installedPlugins.manifests))) {
      const folder = posix.dirname(file).replace(/\/\.claude-plugin$/, '');
      const removal = () => new Map([...tree.visible(folder).keys()].map((path) => [path, null]));
      const { format } = installedPlugins;
      plugins.push(
        await readPlugin(tree, {
          id: posix.basename(folder),
          folder,
          agents: [agent],
          format,
          place: { file },
          removal,
        }),
      );
    }
  }
  return plugins;
}

async function serversOf(
  tree: SetupTree,
  settings: SettingsFile[],
  plugins: Plugin[],
): Promise<ServerEntry[]> {
  const ofPlugins = plugins.flatMap(({ servers }) => servers);
  const own = settings.flatMap((file): ServerTable[] => {
    const { config, servers } = file;
    const belongsToPlugin =
      file.rules.size === 0 && ofPlugins.some((table) => table.config.path === config.path);
    return servers && !belongsToPlugin
      ? [{ config, at: [servers.key], format: servers.format, agents: agentsWith(file, 'servers') }]
      : [];
  });
  const isOff = (agent: string, name: string) =>
    settings.some(({ config, rules }) => rules.get(agent)?.serversOff?.(config.value).includes(name));

  return (await Promise.all([...own, ...ofPlugins].map((table) => serverEntries(tree, table, isOff)))).flat();
}

/** The files that settings tell each agent to load, which may be anywhere in the project. */
function namedRules(settings: SettingsFile[], agent: string): FileRule[] {
  return settings.flatMap(({ config, rules }) => rules.get(agent)?.files?.(config.value) ?? []);
}

/** An agent may read any file of the set-up that its instructions mention. */
function raiseMentioned(components: Component[], agents: string[]): void {
  for (const agent of agents) {
    const always = components.filter(
      (each) => each.kind === 'instructions' && loadsFor(each, agent) === 'always',
    );
    const words = new Set(
      always.flatMap(({ text }) => text.match(/[\w./-]*\w/g) ?? []).map((word) => word.replace(/^\.\//, '')),
    );
    const isMentioned = (path: string) =>
      words.has(path) || (path.includes('/') && words.has(posix.dirname(path)));

    for (const component of components.filter(({ kind }) => kind !== 'mcp' && kind !== 'hook')) {
      if (component.paths.some(isMentioned)) raise(component, agent, 'on_demand');
    }
  }
}

/** Reads a tree's set-up, for all the agents that `descriptions` has. */
export async function readSetup(tree: SetupTree, descriptions: Descriptions): Promise<Setup> {
  const candidates = [...tree.files.keys()].filter(isCandidate).sort();
  const visible = new Map<string, Resolved>(candidates.flatMap((path) => [...tree.visible(path)]));
  await tree.load([...visible.values()].map(({ path }) => path));

  const unreadable: Setup['unreadable'] = [];
  const onError = (file: string, error: unknown, agents: string[]) => {
    if (!(error instanceof InputError)) throw error;
    unreadable.push({ file, error, agents });
  };
  const settings = await readSettingsFiles(tree, visible, descriptions, onError);
  const plugins = await pluginsOf(tree, settings, descriptions).catch((error: unknown) => {
    if (!(error instanceof InputError && error.place)) throw error;
    const agents = settings.flatMap((file) => agentsWith(file, 'plugins'));
    unreadable.push({ file: error.place.file, error, agents });
    return [];
  });
  const servers = await serversOf(tree, settings, plugins);

  const hooks: Component[] = [];
  for (const file of settings.filter((each) => agentsWith(each, 'hooks').length > 0))
    hooks.push(...(await hookComponents(tree, file.config, agentsWith(file, 'hooks'), hooks)));

  const files = new FileComponents(tree, visible);
  for (const [agent, description] of Object.entries(descriptions))
    await files.addRules(agent, [...namedRules(settings, agent), ...description.files]);

  const others = [
    ...hooks,
    ...servers.map(({ component }) => component),
    ...plugins.map(({ component }) => component),
    ...settings.flatMap((file) => settingsComponent(tree, file, (path) => files.all.has(path)) ?? []),
  ];
  const claimed = () =>
    new Set([...files.all.values(), ...others, ...settings].flatMap(({ paths }) => paths));
  const before = claimed();
  await files.addUnclaimed((path) => before.has(path));

  const imports = new Imports(tree, files);
  for (const { component, name, agent } of files.importers) await imports.follow(component, name, agent);
  for (const component of [...files.all.values()].filter(({ kind }) => kind === 'instructions')) {
    if (Object.values(component.loads).includes('always') && component.paths.length > 0)
      await imports.addLinked(component);
  }

  const after = claimed();
  for (const [name, file] of visible) {
    if (after.has(file.path) || files.all.has(file.path)) continue;
    const component = await files.add('file', name, file);
    for (const agent of agentsOf(name, descriptions)) raise(component, agent, 'on_demand');
  }

  const components = [...files.all.values(), ...others];
  raiseMentioned(components, Object.keys(descriptions));
  const problems = [...(await linkProblems(tree, candidates, descriptions)), ...imports.problems];
  return {
    tree,
    components,
    settingsPaths: settings.flatMap(({ paths }) => paths),
    servers,
    problems,
    unreadable,
  };
}
