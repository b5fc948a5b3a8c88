import { realpathSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { packagePath } from '../../../base/package-paths.js';
import { isWithin } from '../../../base/paths.js';
import type { PlannedEnvironment } from '../../../domain/environment.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { treeFolder } from '../../../storage/runs/trees.js';
import { isInSystem, shebangOf } from '../../environment/toolchains/installation.js';
import type { InstalledAgent } from '../agents.js';

/** In a stored Linux build: a link to the agent's program, and the folder of `rg`. */
const BUILD_PROGRAMS = 'node_modules/.bin';
export const BUILD_RIPGREP = 'ripgrep';

const isOfSystem = (path: string) => isInSystem(path) && !path.includes('/node_modules/');

/** A CLI or a program of Assay's runs on Assay's Node, since the project's may be too old for it. */
function withOwnNode(agent: InstalledAgent): InstalledAgent {
  const [program = '', ...args] = agent.argv;
  if (program === 'node' && isWithin(args[0] ?? '', packagePath('dist', 'programs')))
    return { ...agent, argv: [process.execPath, ...args] };

  const line = agent.definition.cli && isAbsolute(program) ? shebangOf(program) : [];
  if (!line.includes('node')) return agent;
  return { ...agent, argv: [process.execPath, ...line.slice(line.indexOf('node') + 1), ...agent.argv] };
}

/** The host's install, in an image. A program of the host's system is left to the image, where it goes by its name. */
export function hostInstallInImage(agent: InstalledAgent): InstalledAgent {
  const [program = '', ...args] = agent.argv;
  const real = isAbsolute(program) ? realpathSync(program) : program;
  const inImage = isOfSystem(real) ? basename(program) : real;
  const isMounted = agent.mounts.some((mount) => !isInSystem(mount) && isWithin(program, mount));

  return withOwnNode({
    ...agent,
    argv: [isMounted ? program : inImage, ...args],
    mounts: agent.mounts.filter((path) => !isOfSystem(path)),
  });
}

/** The agent as it is started from the stored Linux build in `folder`. */
export function linuxBuildOf(agent: InstalledAgent, folder: string): InstalledAgent {
  const { cli } = agent.definition;
  const argv = cli
    ? [realpathSync(join(folder, BUILD_PROGRAMS, cli.executable)), ...agent.argv.slice(1)]
    : agent.argv;
  const mounts = agent.mounts.filter((path) => !path.includes('/node_modules/') && !isOfSystem(path));

  return withOwnNode({
    ...agent,
    argv,
    mounts: [...mounts, folder],
    path: agent.path.map(() => join(folder, BUILD_RIPGREP)),
  });
}

/** The agent as a sandbox with this environment must start it. */
export async function agentIn(
  environment: PlannedEnvironment | undefined,
  agent: InstalledAgent,
  storage: Storage,
): Promise<InstalledAgent> {
  if (!environment?.image) return environment ? withOwnNode(agent) : agent;

  const build = environment.image.agents[agent.config.kind];
  return build === undefined
    ? hostInstallInImage(agent)
    : linuxBuildOf(agent, await treeFolder(storage, build));
}
