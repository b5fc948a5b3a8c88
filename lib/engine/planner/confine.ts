import { isTask, type LoadedItems } from '../../domain/item.js';
import type { Plan } from '../../domain/plan.js';
import type { RunOptions } from '../../domain/run-options.js';
import { findAgent } from '../../runtime/agents/agents.js';
import { Environments } from '../../runtime/environment/environments.js';
import { withIsolation } from '../../runtime/sandbox/choose-isolation.js';
import { runnableAgent } from '../../sources/extensions/agents.js';
import type { Project } from '../../storage/project/project.js';
import { RunStore } from '../../storage/runs/run-store.js';
import type { ResolvedArm } from './arms.js';
import { imageSubjects } from './image-subjects.js';
import { prepareSnapshots } from './snapshots.js';

export interface ConfineRequest extends Pick<Plan, 'agents' | 'groups'> {
  project: Project;
  loaded: LoadedItems;
  commit: string | null;
  arms: ResolvedArm[];
  options: RunOptions;
  /** False to leave the project's dependencies out, whatever the arms could run. */
  installs?: boolean;
  onNote?: (message: string) => void;
}

/** A run from before environments goes on without one, since its results must stay comparable. */
async function predatesEnvironments({ project, options: { runId } }: ConfineRequest): Promise<boolean> {
  const stored = runId === undefined ? null : await new RunStore(project, runId).findPlan();
  return stored !== null && stored.environments === undefined;
}

function withoutSetupCommand(project: Project): Project {
  const { config } = project;
  return { ...project, config: { ...config, sandbox: { ...config.sandbox, setup: undefined } } };
}

/** Chooses the isolation, and stores each arm's snapshots with their environments. */
export async function confine(request: ConfineRequest) {
  const { project, loaded, commit, arms, agents, groups, options, onNote } = request;
  const hasShell = loaded.items.some(isTask) || arms.some(({ tools }) => tools.includes('Bash'));
  const hasSetup = arms.some(({ instructions }) => instructions === true);
  // Assay cannot take a shell from a program of the user's own.
  const isUngated = groups.some(({ enforcement }) => enforcement?.builtins === 'ungated');
  // Most set-ups have no hook that needs the project's tools, so for those it takes an `environment` to say so.
  const isWanted = hasShell || isUngated || (hasSetup && project.config.environment !== undefined);
  const runsProject = isWanted && request.installs !== false && !(await predatesEnvironments(request));

  const { isolation, result, warnings } = await withIsolation(
    project,
    { ...options, needsContainers: imageSubjects(loaded).length > 0 },
    hasShell || hasSetup,
    async (confinement) => {
      const environments = new Environments({
        ...confinement,
        project: request.installs === false ? withoutSetupCommand(project) : project,
        keyPaths: loaded.keyPaths,
        runsProject,
        onNote,
        async addAgents(image) {
          const { withAgents } = await import('../../runtime/agents/install/linux-build.js');
          const installed = Object.values(agents).map(async ({ version, ...agent }) =>
            findAgent(await runnableAgent(project, agent), project.root, process.env),
          );
          return withAgents(
            { project, isolation: confinement.isolation, image, onNote },
            await Promise.all(installed),
          );
        },
      });

      const snapshots = await prepareSnapshots(
        { project, loaded, commit, environments, onNote },
        arms,
      ).finally(() => environments.close());
      return { ...snapshots, warnings: [...snapshots.warnings, ...environments.warnings] };
    },
  );

  return { ...result, isolation, warnings: [...warnings, ...result.warnings] };
}
