import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { findProgram } from '../../../base/find-program.js';
import { homeOf } from '../../../base/home.js';
import { InputError } from '../../../base/input-error.js';
import { isWithin } from '../../../base/paths.js';
import type { AgentConfig } from '../../../domain/config.js';
import { filesOfProgram } from '../../sandbox/program-files.js';
import type { Install } from '../definition.js';

/** Every sandbox has these on its `PATH`. */
const PROVIDED = ['node', 'sh', 'git'];
const SYSTEM_FOLDERS = ['/bin', '/usr'];

/** The full paths of the user's `mounts`. */
export function resolveMounts(config: AgentConfig, root: string, env: NodeJS.ProcessEnv): string[] {
  return (config.mounts ?? []).map((mount) => {
    const path = mount.startsWith('~/') ? join(homeOf(env), mount.slice(2)) : resolve(root, mount);
    if (existsSync(path)) return path;
    throw new InputError(
      `The agent's mount "${mount}" is not at ${path}. Correct "mounts", or put it there on this machine.`,
    );
  });
}

/** Whether a sandbox with these mounts has `path`. */
function isShown(path: string, mounts: string[]): boolean {
  return [...SYSTEM_FOLDERS, ...mounts].some((folder) => isWithin(path, folder));
}

function resolveProgram(name: string, root: string, mounts: string[], env: NodeJS.ProcessEnv) {
  if (PROVIDED.includes(name)) return { program: name, files: [] };

  const isPath = name.includes('/');
  const found = findProgram(isPath ? resolve(root, name) : name, env);
  // A worker without the checkout can still run a program that is part of the workspace.
  if (isPath && !isAbsolute(name) && !existsSync(root)) return { program: name, files: [] };

  if (!found) {
    const problem = isPath ? `is not an executable file at ${resolve(root, name)}` : 'is not on PATH';
    throw new InputError(`The agent's command "${name}" ${problem}. Install it, or correct "command".`);
  }

  // A symbolic link that the sandbox mounts is left unresolved, since a virtual environment is found through it.
  return { program: isShown(found, mounts) ? found : realpathSync(found), files: filesOfProgram(found) };
}

/** The program that a user's `command` names, with the user's `mounts`. */
export function locateCommand(
  [name = '', ...args]: string[],
  config: AgentConfig,
  root: string,
  env: NodeJS.ProcessEnv,
): Install {
  const mounts = resolveMounts(config, root, env);
  const { program, files } = resolveProgram(name, root, mounts, env);

  // The agent starts in the workspace, so a mounted file of the repository needs its full path.
  const fullArgs = args.map((arg) => {
    const path = resolve(root, arg);
    const isMounted = mounts.some((mount) => isWithin(path, mount) && !isWithin(root, mount));
    return isMounted && existsSync(path) ? path : arg;
  });

  const unseen = fullArgs.filter((arg) => isAbsolute(arg) && existsSync(arg) && !isShown(arg, mounts));
  const tooWide = mounts.filter((mount) => isWithin(root, mount) || isWithin(homeOf(env), mount));
  const warnings = [
    ...unseen.map((arg) => `The agent's command names ${arg}, which a sandbox hides. Add it to "mounts".`),
    ...tooWide.map((mount) => `The mount ${mount} shows the agent a whole repository or home. Narrow it.`),
  ];

  return { argv: [program, ...fullArgs], version: null, warnings, mounts: [...files, ...mounts], path: [] };
}
