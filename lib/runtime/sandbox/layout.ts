import type { Folders, HostCommand, SandboxCommand } from '../../domain/sandbox.js';

/** What differs between kinds of isolation. */
export interface Layout {
  inside: Folders;
  indexDir: string;
  socketPath: string | undefined;
  /** The signal that makes the outermost process end everything below it. */
  endWith: NodeJS.Signals;
  launch: (command: SandboxCommand) => HostCommand;
}

/** A command's whole environment. Nothing of the host's is inherited. */
export function environmentOf(
  command: SandboxCommand,
  inside: Folders,
  path: string[],
): Record<string, string> {
  return {
    LANG: 'C.UTF-8',
    PATH: [...(command.path ?? []), ...path].join(':'),
    HOME: inside.home,
    TMPDIR: inside.tmp,
    ...command.env,
    PWD: inside.workspace,
  };
}
