/** Most servers are started by a command that downloads them, and a server's sandbox has no network. */
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { move } from '../../../base/folders.js';
import { contentKey } from '../../../base/hash.js';
import { InputError } from '../../../base/input-error.js';
import { objectOf, parseJson } from '../../../base/json.js';
import { shellWord } from '../../../base/shell.js';
import type { Sandbox } from '../../../domain/sandbox.js';
import { ensureTree } from '../../../storage/runs/trees.js';
import { NPM_REGISTRY } from '../../environment/ecosystems/javascript.js';
import { PYTHON_REGISTRY } from '../../environment/ecosystems/python.js';
import { registryAccess } from '../../environment/install/registry.js';
import { blankSecrets } from '../../environment/install/secrets.js';
import { runStep, withInstallSandbox, type Installer } from '../../environment/install/step.js';
import { ProjectFiles } from '../../environment/project-files.js';
import { PACKAGE_SCRIPT, packageName, type PackageCommand } from './package-command.js';

async function npmProgram(sandbox: Sandbox, spec: string): Promise<string> {
  const read = async (path: string) =>
    objectOf(parseJson(String(await sandbox.readFile(join(sandbox.inside.workspace, path, 'package.json')))));
  const [name = spec] = Object.keys(objectOf((await read('.')).dependencies));
  const { bin } = await read(join('node_modules', name));
  const programs = typeof bin === 'string' ? [basename(name)] : Object.keys(objectOf(bin));

  const program = programs.find((each) => each === basename(name)) ?? programs[0];
  if (program === undefined) throw new InputError(`the package ${spec} has no program.`);
  return program;
}

function installScript({ registry, packages }: PackageCommand, runsScripts: boolean): string {
  if (registry === 'npm')
    return `npm install --prefix . --no-audit --no-fund ${runsScripts ? '' : '--ignore-scripts'} -- ${packages.map(shellWord).join(' ')}`;

  const specs = packages.map((spec) => shellWord(spec.replace(/@latest$/, '').replace(/@(?=\d)/, '==')));
  const flags = `--target lib ${runsScripts ? '' : '--only-binary :all:'} -- ${specs.join(' ')}`;
  return `if command -v uv > /dev/null; then uv pip install --python python3 ${flags}; else python3 -m pip install ${flags}; fi`;
}

export interface PackageContext extends Pick<
  Installer,
  'storage' | 'isolation' | 'environment' | 'hide' | 'onNote'
> {
  root: string;
  /** Whether a package's own install scripts may run, which they do with the network. */
  runsScripts: boolean;
}

/** Installs a server's package once, and gives the id of its tree. */
export async function storePackage(
  command: PackageCommand,
  { root, runsScripts, ...context }: PackageContext,
): Promise<string> {
  const { registry: kind, packages, program } = command;
  const { path, image } = context.environment;
  const id = `server-${contentKey([kind, packages, program, runsScripts, image?.id ?? [process.version, path]])}`;

  await ensureTree(context.storage, id, async (tree) => {
    const label = `The install of ${packages.join(' and ')}`;
    context.onNote?.(`${label} is running…`);

    const settings = [kind === 'npm' ? NPM_REGISTRY : PYTHON_REGISTRY];
    const registry = registryAccess(settings, new ProjectFiles(root, []), root, process.env);
    const installer = {
      ...context,
      environment: { ...context.environment, layers: [] },
      registry,
      identity: id,
    };
    const [spec = ''] = packages;

    await withInstallSandbox(installer, null, async (sandbox) => {
      const step = {
        script: installScript(command, runsScripts),
        label,
        fix: "Check the package's name, and that its registry can be reached.",
      };
      await runStep(sandbox, installer, step);

      const start =
        kind === 'npm'
          ? `exec "$here/node_modules/.bin/"${shellWord(program ?? (await npmProgram(sandbox, spec)))}`
          : `PYTHONPATH="$here/lib" exec python3 "$here/lib/bin/"${shellWord(program ?? packageName(spec))}`;
      const folder = kind === 'npm' ? 'node_modules' : 'lib';
      await move(join(sandbox.outside.workspace, folder), join(tree, folder));
      await writeFile(join(tree, PACKAGE_SCRIPT), `here=$(dirname "$0")\n${start} "$@"\n`);
    });
    await blankSecrets(tree, installer);
  });
  return id;
}
