import { realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { uniq } from 'es-toolkit';
import { findProgram } from '../../../base/find-program.js';
import { homeOf } from '../../../base/home.js';
import { InputError } from '../../../base/input-error.js';
import { isWithin } from '../../../base/paths.js';
import type { Toolchain } from '../../../domain/environment.js';
import { NAMESPACE_PATH } from '../../sandbox/mounts.js';
import type { ToolNeed } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';
import { addInstallation, shebangOf } from './installation.js';
import { askForPath, behindShim, nvmFolder, type Search } from './managers.js';

/** Every sandbox has these from the Node that runs Assay. */
const PROVIDED = ['node', 'npm', 'npx'];

/** A tool, and what wants it. */
export interface Wanted extends ToolNeed {
  /** A clause, such as `this project uses go`. */
  because: string;
  /** Another way out than installing it. */
  otherwise: string;
}

export interface FoundTools {
  toolchain: Toolchain;
  /** Each tool's real path. */
  programs: Record<string, string>;
  /** Changes when a tool is upgraded or replaced. */
  stamps: Record<string, string>;
}

/** The user's `PATH` as it would be in the project, less the folders of the checkout itself. */
function searchPath(files: ProjectFiles, root: string, env: NodeJS.ProcessEnv): string {
  const java = env.JAVA_HOME && join(env.JAVA_HOME, 'bin');
  const folders = [nvmFolder(files, env), java, ...(env.PATH ?? '').split(delimiter)];
  // The checkout's own `.venv` or `node_modules` holds today's code, which may be a task's solution.
  return folders.filter((folder) => folder && !isWithin(folder, root)).join(delimiter);
}

export class MissingTool extends InputError {}

async function locate(need: Wanted, search: Search): Promise<string | undefined> {
  const { files, env } = search;
  const [asked = '', ...args] = need.ask ?? [];
  const asker = asked && findProgram(asked, env);
  const answer = asker ? await askForPath([asker, ...args], files.folder, env) : undefined;
  const found = answer?.path ?? findProgram(need.name, env);

  try {
    if (found) return await behindShim(found, search);
    if (PROVIDED.includes(need.name)) return undefined;
    throw new MissingTool(
      `"${need.name}" is not on PATH, and ${need.because}. Install it, or ${need.otherwise}.`,
    );
  } catch (error) {
    if (need.isOptional && error instanceof InputError) return undefined;
    throw error;
  }
}

function isProvided(name: string, path: string): boolean {
  const ownPrefix = dirname(dirname(process.execPath));
  const real = realpathSync(path);
  return (
    PROVIDED.includes(name) &&
    (real === process.execPath || isWithin(real, join(ownPrefix, 'lib/node_modules/npm')))
  );
}

/** Finds tools as the user's shell would in the project, and works out what a sandbox must be shown to run them. */
export async function findTools(
  needs: Wanted[],
  files: ProjectFiles,
  root: string,
  userEnv: NodeJS.ProcessEnv,
): Promise<FoundTools> {
  const env = { ...userEnv, PATH: searchPath(files, root, userEnv) };
  const home = homeOf(env);
  const isTooWide = (folder: string) =>
    [root, home, join(home, '.local')].some((inner) => isWithin(inner, folder));
  const toolchain: Toolchain = { path: [], env: {}, mounts: [], links: {}, hide: [] };
  const found: FoundTools = { toolchain, programs: {}, stamps: {} };
  const waiting = [...needs];

  for (const need of waiting) {
    const path = need.name in found.programs ? undefined : await locate(need, { files, root, env });
    if (PROVIDED.includes(need.name)) found.stamps.provided = process.version;
    if (!path) continue;

    const real = realpathSync(path);
    const { size, mtimeMs } = statSync(real);
    found.programs[need.name] = real;
    found.stamps[need.name] = [real, size, mtimeMs].join();
    if (isProvided(need.name, path)) continue;

    addInstallation(toolchain, path, isTooWide);
    if (!NAMESPACE_PATH.includes(dirname(path))) toolchain.path.push(dirname(path));
    if (need.name === 'java') toolchain.env.JAVA_HOME = dirname(dirname(real));

    // `env` may have flags and variables before the program, as in `env -S node --no-warnings`.
    const [interpreter = '', ...words] = shebangOf(real);
    const name = words.find((word) => !word.startsWith('-') && !word.includes('='));
    if (basename(interpreter) === 'env' && name)
      waiting.push({ ...need, name, ask: undefined, isOptional: true });
  }

  // Folders keep the order that they have for the user, where a later one may hold another copy of a tool.
  const order = env.PATH.split(delimiter);
  const path = uniq(toolchain.path).sort((a, b) => order.indexOf(a) - order.indexOf(b));
  return {
    ...found,
    toolchain: { ...toolchain, path, mounts: uniq(toolchain.mounts), hide: uniq(toolchain.hide) },
  };
}
