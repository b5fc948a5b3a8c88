import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import type { SandboxCommand, SandboxFolders } from '../../../domain/sandbox.js';
import type { ServerSpec } from '../../../domain/setup.js';
import { filesOfProgram } from '../../sandbox/program-files.js';
import { SCRIPT } from '../../setup/scripts.js';
import { packageCommand, PACKAGE_SCRIPT } from './package-command.js';

/** Beside the workspace: the snapshot as it was before the agent, and the server's stored package. */
export const ORIGINAL = 'original';
export const PACKAGE = 'package';

export const besideWorkspace = ({ store }: SandboxFolders, name: string) => join(dirname(store), name);

const kindOf = (path: string) => statSync(path, { throwIfNoEntry: false });

/** What a sandbox must show of a program or script that is installed outside the repository. */
export function programMounts(argv: string[] = [], root: string): string[] {
  const isProgram = (word: string, index: number) => isAbsolute(word) && (index === 0 || SCRIPT.test(word));
  return argv
    .filter((word, index) => isProgram(word, index) && !isWithin(word, root) && kindOf(word)?.isFile())
    .flatMap(filesOfProgram);
}

interface Start {
  spec: ServerSpec;
  inside: SandboxFolders;
  hasPackage: boolean;
  /** For a server that has a token: the snapshot's folder on the host. */
  original: string | null;
}

/**
 * The command that starts a server. One with a token runs the snapshot's own code, which the agent cannot edit. If its
 * command names no script, it also starts there, and the folders that it names are the workspace's.
 */
export function serverCommand({ spec, inside, hasPackage, original }: Start): SandboxCommand {
  const beside = (name: string) => besideWorkspace(inside, name);
  const downloading = hasPackage ? packageCommand(spec.argv ?? []) : null;
  let argv = downloading
    ? ['sh', join(beside(PACKAGE), PACKAGE_SCRIPT), ...downloading.args]
    : (spec.argv ?? []);
  let folder = resolve(inside.workspace, spec.cwd ?? '.');

  if (original !== null && isWithin(folder, inside.workspace)) {
    const paths = argv.map((word) => relative(inside.workspace, resolve(folder, word)));
    const isOwn = (path: string, word: string) => word !== '' && !path.startsWith('..');
    const isScript = (path: string, word: string) =>
      isOwn(path, word) && (kindOf(join(original, path))?.isFile() ?? /^(node_modules|\.venv)\//.test(path));
    const namesScript = argv.some((word, index) => isScript(paths[index] ?? '', word));

    argv = argv.map((word, index) => {
      const path = paths[index] ?? '';
      if (isScript(path, word)) return join(beside(ORIGINAL), path);
      const isFolder =
        index > 0 && /^[./]/.test(word) && isOwn(path, word) && existsSync(join(original, path));
      return isFolder ? join(inside.workspace, path) : word;
    });
    if (!namesScript && !downloading) folder = join(beside(ORIGINAL), relative(inside.workspace, folder));
  }

  return { argv: ['sh', '-c', 'cd "$0" && exec "$@"', folder, ...argv], env: spec.env };
}
