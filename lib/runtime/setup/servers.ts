import { contentKey } from '../../base/hash.js';
import { describePlace } from '../../base/input-error.js';
import { objectOf } from '../../base/json.js';
import { HOME, type ServerFormatName } from '../../domain/setup.js';
import { loadedBy, type Component } from './component.js';
import { valueAt, type ConfigFile, type KeyPath } from './config-file.js';
import { filesOfCommands } from './scripts.js';
import { mapTexts, SERVER_FORMATS } from './server-formats.js';
import { hideTokens, tokensOf } from './tokens.js';
import type { SetupTree } from './tree.js';

/** A table of servers in a file. */
export interface ServerTable {
  config: ConfigFile;
  at: KeyPath;
  format: ServerFormatName;
  agents: string[];
  plugin?: { name: string; folder: string };
}

/** Where a server is written, so that its entry can be replaced. */
export interface ServerEntry {
  component: Component;
  file: string;
  at: KeyPath;
  format: ServerFormatName;
  tokens: string[];
}

/** Where a worker can read a file of the tree again. */
function originOf(tree: SetupTree, file: string): { file: string; blob: string | null } {
  const source = tree.files.get(file);
  if (source && 'repository' in source.from) return { file, blob: source.hash };

  // A file of the home may be elsewhere on disk, as those of an installed plugin are.
  if (source && 'file' in source.from && file.startsWith(HOME)) return { file: source.from.file, blob: null };
  return { file, blob: null };
}

/** Each server of a table. `isOff` tells whether an agent's settings switch one off. */
export async function serverEntries(
  tree: SetupTree,
  { config, at: tableAt, format, agents: readers, plugin }: ServerTable,
  isOff: (agent: string, server: string) => boolean,
): Promise<ServerEntry[]> {
  const { path: file } = config;
  const entries: ServerEntry[] = [];

  for (const [name, value] of Object.entries(objectOf(valueAt(config.value, tableAt)))) {
    const entry = objectOf(value);
    const at = [...tableAt, name];
    const place = { file, line: config.lineOf(at) };
    const written = SERVER_FORMATS[format].read(entry);
    const tokens = tokensOf(written);
    const spec = mapTexts(written, (text) => hideTokens(text, tokens));
    const agents = entry.enabled === false ? [] : readers.filter((agent) => !isOff(agent, name));
    const componentName = plugin ? `mcp:${plugin.name}:${name}` : `mcp:${name}`;

    const component: Component = {
      name: componentName,
      kind: 'mcp',
      place,
      loads: loadedBy(agents, 'always'),
      ...(await filesOfCommands(tree, [spec.argv ?? []], { cwd: spec.cwd, plugin: plugin?.folder })),
      definition: [file, name, entry],
      listing: [],
      text: '',
      fault: (spec.argv ?? spec.url) ? undefined : 'it has neither a command nor an address.',
      server: {
        id: contentKey([file, name]).slice(0, 12),
        name,
        component: componentName,
        place: describePlace(place),
        agents,
        spec,
        plugin: plugin?.folder,
        tokensIn: tokens.length > 0 ? { ...originOf(tree, file), at, format } : undefined,
      },
      removal: () => new Map([[file, config.withValue(at, undefined)]]),
    };
    entries.push({ component, file, at, format, tokens });
  }
  return entries;
}
