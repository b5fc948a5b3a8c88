import { readFile, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { findPackage } from '../../../base/find-package.js';
import { findProgram } from '../../../base/find-program.js';
import { copyFolder, move } from '../../../base/folders.js';
import { contentKey } from '../../../base/hash.js';
import { objectOf, parseJson, textOf } from '../../../base/json.js';
import { lastLines } from '../../../base/last-lines.js';
import { packagePath } from '../../../base/package-paths.js';
import { shellWord } from '../../../base/shell.js';
import type { PlannedImage } from '../../../domain/environment.js';
import type { Isolation } from '../../../domain/sandbox.js';
import type { Project } from '../../../storage/project/project.js';
import { ensureTree } from '../../../storage/runs/trees.js';
import { script } from '../../environment/ecosystem.js';
import { NPM_REGISTRY } from '../../environment/ecosystems/javascript.js';
import { registryAccess } from '../../environment/install/registry.js';
import { blankSecrets } from '../../environment/install/secrets.js';
import { runStep, withInstallSandbox } from '../../environment/install/step.js';
import { BARE_ENVIRONMENT, imageFor } from '../../environment/options.js';
import { ProjectFiles } from '../../environment/project-files.js';
import { ImageUnavailable } from '../../sandbox/container/engine.js';
import { withSandbox } from '../../sandbox/sandbox.js';
import type { InstalledAgent } from '../agents.js';
import { BUILD_RIPGREP, hostInstallInImage, linuxBuildOf } from './in-environment.js';

const START_MS = 120_000;
const RIPGREP = '@vscode/ripgrep';

interface Place {
  project: Project;
  isolation: Isolation;
  image: PlannedImage;
  onNote?: (message: string) => void;
}

/** Why an agent does not start in an image, or null if it does. A program of the user's own is only looked for. */
async function startFault(
  { project, isolation, image }: Place,
  agent: InstalledAgent,
): Promise<string | null> {
  const { argv, mounts, path, definition } = agent;
  const [program = ''] = argv;
  // A relative path is in the workspace, which this sandbox does not have.
  const isInWorkspace = program.includes('/') && !program.startsWith('/');
  const lookUp = isInWorkspace ? 'true' : 'command -v "$1" || { echo "$1: not found"; false; }';
  const test = script(path.length > 0 && 'rg --version', definition.cli ? '"$@" --version' : lookUp);

  const options = {
    isolation,
    image: await imageFor(project, image),
    snapshot: null,
    mounts,
    network: 'none' as const,
  };
  const { exitCode, stdout, stderr } = await withSandbox(options, (sandbox) =>
    sandbox.run({
      argv: ['sh', '-c', test, 'sh', ...argv],
      env: definition.cli?.quiet,
      path,
      signal: AbortSignal.timeout(START_MS),
    }),
  );
  return exitCode === 0 ? null : lastLines(stdout + stderr, 8);
}

async function packagesOf({ definition: { cli }, version, path }: InstalledAgent): Promise<string[]> {
  const manifest = await readFile(join(findPackage(RIPGREP, packagePath()) ?? '', 'package.json'), 'utf8');
  return [
    ...(cli ? [`${cli.package}@${version ?? cli.testedVersion}`] : []),
    ...(path.length > 0 ? [`${RIPGREP}@${textOf(objectOf(parseJson(manifest)).version)}`] : []),
  ];
}

/** Installs packages with the host's npm in a container, where it picks the builds for the image's system. */
async function storeBuild({ project, isolation, image, onNote }: Place, packages: string[]) {
  const id = `agent-${contentKey([packages, image.id])}`;

  const folder = await ensureTree(project, id, async (tree) => {
    const label = `The install of ${packages.join(' and ')} for the image of ${image.name}`;
    onNote?.(`${label} is running…`);

    const npm = await realpath(findProgram('npm') ?? join(dirname(process.execPath), 'npm'));
    const registry = registryAccess(
      [NPM_REGISTRY],
      new ProjectFiles(project.root, []),
      project.root,
      process.env,
    );
    const installer = {
      storage: project,
      isolation,
      environment: { ...BARE_ENVIRONMENT, image },
      registry,
      identity: id,
      hide: [],
      onNote,
    };

    const install = script(
      'mkdir "$HOME/bin" && ln -s "$(command -v "$OWN_NODE")" "$HOME/bin/node" && PATH="$HOME/bin:$PATH"',
      `node "$HOME/npm/bin/npm-cli.js" install --prefix . --no-audit --no-fund ${packages.map(shellWord).join(' ')}`,
      `mkdir ${BUILD_RIPGREP} && find node_modules/@vscode -name rg -type f -exec cp {} ${BUILD_RIPGREP} \\; 2> /dev/null || true`,
    );

    await withInstallSandbox(installer, null, async (sandbox) => {
      await copyFolder(dirname(dirname(npm)), join(sandbox.outside.home, 'npm'));
      const step = { script: install, label, fix: 'Check that npm can reach its registry.' };
      await runStep(sandbox, installer, step, ['sh', '-c', 'OWN_NODE=$0 "$@"', process.execPath]);
      for (const name of ['node_modules', BUILD_RIPGREP])
        await move(join(sandbox.outside.workspace, name), join(tree, name));
    });
    await blankSecrets(tree, installer);
  });
  return { id, folder };
}

/**
 * Tries each agent in an image, and stores a Linux build of the same version for any whose own install does not start
 * there. The user's image is not changed.
 */
export async function withAgents(place: Place, agents: InstalledAgent[]): Promise<PlannedImage> {
  const { image } = place;
  const builds: Record<string, string> = {};

  for (const agent of agents.filter(({ definition }) => !definition.isControl)) {
    const packages = await packagesOf(agent);
    const isForAnotherSystem = process.platform !== 'linux' && packages.length > 0;
    let fault = isForAnotherSystem
      ? 'It is built for another system.'
      : await startFault(place, hostInstallInImage(agent));

    if (fault !== null && packages.length > 0) {
      const { id, folder } = await storeBuild(place, packages);
      builds[agent.config.kind] = id;
      fault = await startFault(place, linuxBuildOf(agent, folder));
    }
    if (fault === null) continue;
    throw new ImageUnavailable(
      `The agent "${agent.argv.join(' ')}" does not start in the image of ${image.name}. Add what it needs with "environment.dockerfile".\n${fault}`,
    );
  }
  return { ...image, agents: builds };
}
