import { listOf } from '../../base/input-error.js';
import { resolveCommit } from '../../base/repository.js';
import type { PlannedEnvironment } from '../../domain/environment.js';
import type { InstalledAgent } from '../../runtime/agents/agents.js';
import { withAgents } from '../../runtime/agents/install/linux-build.js';
import { Environments } from '../../runtime/environment/environments.js';
import { withIsolation } from '../../runtime/sandbox/choose-isolation.js';
import { cleanFiles } from '../../runtime/sandbox/clean-files.js';
import { hiddenPaths } from '../../runtime/sandbox/exclusions.js';
import { storeSnapshot } from '../../runtime/sandbox/snapshot.js';
import type { WorkspacePlace } from '../../sources/tasks/check/workspace.js';
import type { Project } from '../../storage/project/project.js';
import { reportFound, type Report } from './finding.js';

function describe(environment: PlannedEnvironment | undefined, programs: Record<string, string>): string {
  const { ecosystems = [], image } = environment ?? {};

  return [
    ecosystems.length > 0 ? `Detected ${listOf(ecosystems)}.` : 'No ecosystem was detected.',
    ...(image ? [`${image.engine} runs the image of ${image.name}.`] : []),
    ...Object.entries(programs).map(([name, path]) => `${name} is ${path}`),
  ].join('\n');
}

/** Makes the last commit's sandbox ready, as a run would. */
export async function checkEnvironment(
  project: Project,
  agents: InstalledAgent[],
  report: Report,
  onNote?: (message: string) => void,
): Promise<WorkspacePlace> {
  const commit = await resolveCommit(project.root, 'HEAD');
  const clean = await cleanFiles(project, { kind: 'commit', commit }, []);
  const stored = { snapshot: await storeSnapshot(project, clean.files), files: clean.files };

  // No consent is needed: only the project's own committed tests run here, as the user asked.
  const { isolation, result, warnings } = await withIsolation(
    project,
    { yes: true },
    true,
    async (confinement) => {
      const environments = new Environments({
        ...confinement,
        project,
        keyPaths: [],
        runsProject: true,
        onNote,
        addAgents: (image) =>
          withAgents({ project, isolation: confinement.isolation, image, onNote }, agents),
      });
      const prepared = await environments.prepare(stored).finally(() => environments.close());
      return { ...prepared, warnings: environments.warnings };
    },
  );

  const { snapshot, environment, programs } = result;
  reportFound(
    'environment',
    report,
    `Commit ${commit.slice(0, 10)}, under ${isolation} isolation.\n${describe(environment, programs)}`,
    [...clean.warnings, ...warnings, ...result.warnings],
  );
  return { isolation, snapshot, environment, hide: [...hiddenPaths(project, []), project.root] };
}
