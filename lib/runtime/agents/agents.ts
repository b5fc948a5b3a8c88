import { findProgram } from '../../base/find-program.js';
import type { AgentConfig } from '../../domain/config.js';
import type { Api } from '../../domain/model.js';
import type { Plan } from '../../domain/plan.js';
import type { AgentDefinition, Install } from './definition.js';
import { definitionOf, DEFINITIONS } from './kinds/table.js';

export { pairing } from './pairing.js';

export const agentKinds: string[] = [...DEFINITIONS.keys()];

export interface InstalledAgent extends Install {
  config: AgentConfig;
  definition: AgentDefinition;
  /** Best first. */
  apis: Api[];
  needsModel: boolean;
}

/** Finds an agent on this machine. When it is missing, the error says how to install it. */
export async function findAgent(
  config: AgentConfig,
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<InstalledAgent> {
  const definition = definitionOf(config.kind);
  const install = await definition.locate(config, root, env);
  return { ...install, config, definition, apis: definition.apis, needsModel: definition.needsModel };
}

export function retrievesOnly({ kind }: AgentConfig): boolean {
  return definitionOf(kind).retrievesOnly ?? false;
}

/** The kinds that can run here: those on `PATH`, and those that need no install. It starts no program. */
export function installedKinds(env: NodeJS.ProcessEnv): string[] {
  return agentKinds.filter((kind) => {
    const { cli } = definitionOf(kind);
    return cli === undefined || findProgram(cli.executable, env) !== undefined;
  });
}

/** False for a run of only `solution` and `nothing`, which is itself a proof of its items. */
export function paysAnAgent({ agents }: Pick<Plan, 'agents'>): boolean {
  return Object.values(agents).some(({ kind }) => !definitionOf(kind).isControl);
}

/** The installed kinds that are someone else's program, such as Claude Code. */
export function installedClis(env: NodeJS.ProcessEnv): string[] {
  return installedKinds(env).filter((kind) => definitionOf(kind).cli !== undefined);
}
