import { join } from 'node:path';
import { mapValues, omit } from 'es-toolkit';
import { expandVariables, variablesIn } from '../../../base/variables.js';
import type { Folders } from '../../../domain/sandbox.js';
import { HOME, type ProjectServer, type ServerSpec } from '../../../domain/setup.js';
import { VENDORS } from '../../models/providers/vendors.js';
import { mapTexts } from '../../setup/server-formats.js';
import { tokensInValue, tokensOf, withWrittenTokens } from '../../setup/tokens.js';
import { backendVariables } from '../deployment.js';

const WITHHELD = 'withheld-by-assay';

export interface Expansion {
  root: string;
  folders: Pick<Folders, 'workspace' | 'home'>;
  /** The variables that hold the run's own keys. */
  keyVariables: string[];
}

/** Where a path of the set-up is in a sandbox. */
export function placeOf(path: string, { workspace, home }: Expansion['folders']): string {
  return path.startsWith(HOME) ? join(home, path.slice(HOME.length)) : join(workspace, path);
}

function placeVariables({ plugin }: ProjectServer, folders: Expansion['folders']): Record<string, string> {
  const project = ['CLAUDE_PROJECT_DIR', 'GEMINI_PROJECT_DIR', 'workspaceFolder', 'workspacePath', 'PWD'];
  const own = ['CLAUDE_PLUGIN_ROOT', 'PLUGIN_ROOT', 'extensionPath'];

  return {
    ...backendVariables({ subject: folders.workspace }),
    HOME: folders.home,
    CLAUDE_PLUGIN_DATA: folders.home,
    ...Object.fromEntries(project.map((name) => [name, folders.workspace])),
    ...(plugin && Object.fromEntries(own.map((name) => [name, placeOf(plugin, folders)]))),
  };
}

/**
 * A server's spec as it is started, and the tokens in it. A server of the set-up gets no model's key, with which it
 * could spend outside the cap.
 */
export async function expandServer(server: ProjectServer, { root, folders, keyVariables }: Expansion) {
  const written = await withWrittenTokens(server, root);
  const places = placeVariables(server, folders);
  const keys = server.agents ? [...keyVariables, ...VENDORS.flatMap((vendor) => vendor.keyVariables)] : [];
  const withheld = Object.fromEntries(keys.map((name) => [name, WITHHELD]));
  const given: NodeJS.ProcessEnv = omit(process.env, [...keys, ...Object.keys(places)]);

  const inWorkspace = (text: string) =>
    text === root || text.startsWith(`${root}/`) ? folders.workspace + text.slice(root.length) : text;
  const expanded = mapTexts(expandVariables(written, { ...given, ...withheld, ...places }), inWorkspace);
  const spec: ServerSpec = { ...expanded, env: { ...mapValues(places, String), ...expanded.env } };

  const fromUser = variablesIn(written).flatMap((name) => tokensInValue(given[name] ?? '', name));
  const tokens = [...fromUser, ...tokensOf(expanded)].filter((token) => token !== WITHHELD);
  return { spec, tokens };
}
