import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { mapValues } from 'es-toolkit';
import { PLACEHOLDER } from '../../domain/environment.js';
import type {
  CommandResult,
  HostCommand,
  Sandbox,
  SandboxCommand,
  SandboxFolders,
  SandboxOptions,
} from '../../domain/sandbox.js';

/** The folders of a sandbox that confines files. */
export const CONFINED_ROOT = '/sandbox';
export const CONFINED_FOLDERS: SandboxFolders = {
  workspace: `${CONFINED_ROOT}/workspace`,
  home: `${CONFINED_ROOT}/home`,
  store: `${CONFINED_ROOT}/store`,
  tmp: '/tmp',
};

export const FOLDER_NAMES = ['workspace', 'home', 'tmp', 'store'] as const;

/** The variable that has a copy of `PATH`. */
export const KEPT_PATH = 'ASSAY_PATH';

export const MAX_READ_BYTES = 64 * 1024 * 1024;

/** What differs between kinds of isolation. It needs `put` and `readFile` only if its folders are not the host's. */
export interface Layout extends Partial<Pick<Sandbox, 'put' | 'readFile' | 'saveImage' | 'laidSetup'>> {
  inside: SandboxFolders;
  socketPath: string | undefined;
  /** For each laid folder that is mounted, by its inside path: the host's folder with what the last command wrote there. */
  written: Map<string, string>;
  run: (command: SandboxCommand) => Promise<CommandResult>;
  /** Ends what outlives a command, and leaves nothing in the workspace that was laid there. */
  close?: () => Promise<void>;
}

export interface HostLayout extends Layout {
  indexDir: string;
  launch: (command: SandboxCommand) => HostCommand;
}

/** A command's whole environment. Nothing of the host's is inherited. `path` is the end of `PATH`. */
export function variablesFor(
  command: SandboxCommand,
  { toolchain }: SandboxOptions,
  inside: SandboxFolders,
  path: string[],
): Record<string, string> {
  const expand = (text: string) => text.replace(PLACEHOLDER, (_, name: keyof SandboxFolders) => inside[name]);
  const { PATH: given = '', ...variables } = mapValues(toolchain?.env ?? {}, expand);
  const added = given.split(':').filter((folder) => folder !== '' && !folder.includes('$'));
  const ofToolchain = (toolchain?.path ?? []).map(expand);
  const folders = [...(command.path ?? []), ...added, ...ofToolchain, ...path].join(':');

  return {
    LANG: 'C.UTF-8',
    PATH: folders,
    HOME: inside.home,
    TMPDIR: inside.tmp,
    ...variables,
    ...(toolchain && { [KEPT_PATH]: folders }),
    ...command.env,
    PWD: inside.workspace,
  };
}

export function inputOf({ stdin = '' }: SandboxCommand): Readable {
  return typeof stdin === 'string' ? Readable.from([Buffer.from(stdin)]) : stdin;
}

/** Some agents run each command in a login shell, for which the system's profile sets another `PATH`. */
export async function keepPathAtLogin(home: string): Promise<void> {
  const line = `[ -z "$${KEPT_PATH}" ] || export PATH="$${KEPT_PATH}"\n`;
  await Promise.all(['.profile', '.zprofile'].map((name) => writeFile(join(home, name), line)));
}
