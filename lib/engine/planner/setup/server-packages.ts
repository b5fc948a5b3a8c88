import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../../base/input-error.js';
import { environmentOf, type Plan, type PlannedArm } from '../../../domain/plan.js';
import type { ProjectServer } from '../../../domain/setup.js';
import { serverFault } from '../../../runtime/backends/live/instance.js';
import { packageCommand, packageName } from '../../../runtime/backends/live/package-command.js';
import { storePackage } from '../../../runtime/backends/live/packages.js';
import { expandServer } from '../../../runtime/backends/live/variables.js';
import { BARE_ENVIRONMENT, environmentOptions } from '../../../runtime/environment/options.js';
import { isolationOf } from '../../../runtime/sandbox/isolations.js';
import type { Project } from '../../../storage/project/project.js';

export interface PackageRequest {
  project: Project;
  plan: Plan;
  /** Whether a package's own install scripts may run. */
  runsScripts: boolean;
  onNote?: (message: string) => void;
}

/** Whether the project's own dependencies have the program, so that `npx` finds it there. */
async function isInstalled(
  { project, plan }: PackageRequest,
  arm: PlannedArm,
  name: string,
): Promise<boolean> {
  const { laid = [] } = await environmentOptions(
    project,
    environmentOf(plan, Object.values(arm.subjects)[0]),
  );
  const folders = laid.filter(({ at }) => at === 'workspace/node_modules').flatMap(({ sources }) => sources);
  return folders.some(({ folder }) =>
    [name, join('.bin', name)].some((path) => existsSync(join(folder, path))),
  );
}

/** The server, with the stored package that its command would download. */
export async function withPackage(
  request: PackageRequest,
  arm: PlannedArm,
  server: ProjectServer,
): Promise<ProjectServer> {
  const { project, plan, runsScripts, onNote } = request;
  const { root } = project;

  try {
    // A variable that is not set is found before anything is downloaded.
    const { spec } = await expandServer(server, {
      root,
      folders: { workspace: root, home: root },
      keyVariables: [],
    });
    const command = packageCommand(spec.argv ?? []);
    const [first = ''] = command?.packages ?? [];
    if (!command || (first === packageName(first) && (await isInstalled(request, arm, first)))) return server;

    const environment = environmentOf(plan, Object.values(arm.subjects)[0]) ?? BARE_ENVIRONMENT;
    const context = {
      storage: project,
      root,
      isolation: isolationOf(plan),
      environment,
      hide: plan.hidden,
      runsScripts,
      onNote,
    };
    return { ...server, package: await storePackage(command, context) };
  } catch (error) {
    throw error instanceof InputError ? serverFault(server, error.message) : error;
  }
}
