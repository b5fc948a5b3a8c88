import type { AgentConfig } from '../../domain/config.js';
import type { Plan } from '../../domain/plan.js';
import type { Project } from '../../storage/project/project.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { storeBundle } from './bundle.js';
import type { ExtensionEntry } from './extensions.js';
import { extensionCommand } from './user-program.js';

type PlannedAgent = Omit<Plan['agents'][string], 'version'>;

/** An extension's agent as a plan stores it: a `command` agent whose program is in the store. */
export async function planExtensionAgent(
  project: Project,
  { name, bundle }: ExtensionEntry,
  configured?: AgentConfig,
): Promise<PlannedAgent> {
  // An agent can read its own program, so that leaves out the module's graders and sources.
  const { file, tree } = await storeBundle(project, bundle.file, 'agents');
  return {
    ...configured,
    kind: 'command',
    command: ['node'],
    answer: 'stdout',
    extension: { file, name, tree },
  };
}

/** A planned agent as this machine starts it. */
export async function runnableAgent(
  storage: Storage,
  { extension, ...config }: PlannedAgent,
): Promise<AgentConfig> {
  if (!extension) return config;

  const folder = await treeFolder(storage, extension.tree);
  return {
    ...config,
    command: extensionCommand(folder, 'agents', extension.name),
    mounts: [...(config.mounts ?? []), folder],
  };
}
