import type { Readable } from 'node:stream';
import type { Disturbance } from './disturbance.js';
import type { EngineName, Limits, Toolchain, Workplace } from './environment.js';

/**
 * `container` and `namespace` contain the agent; `copy` gives it a private copy and audits it; `none` is a copy with no
 * audit.
 */
export const isolations = ['container', 'namespace', 'copy', 'none'] as const;
export type Isolation = (typeof isolations)[number];

/** What a kind of isolation provides. A capability that it does not declare is taken as absent. */
export interface SandboxCapabilities {
  /** Commands see only the host files that `SandboxOptions` exposes. */
  confinesFiles?: true;
  /** Commands reach only the network that `SandboxOptions` allows. */
  confinesNetwork?: true;
  /** A command that passes `SandboxOptions.limits` is ended. */
  limitsResources?: true;
  /** Commands run in a writable root that comes from an image, and so cannot use the host's toolchains. */
  hasOwnRoot?: true;
  /** The user turned protection off, so no audit or agent sandbox compensates for missing capabilities. */
  waivesProtection?: true;
}

/** Whether an agent could reach the host's files, so that what it touched must be checked afterwards. */
export function needsPathAudit({ confinesFiles, waivesProtection }: SandboxCapabilities): boolean {
  return !confinesFiles && !waivesProtection;
}

/** Whether an agent's own sandbox must be switched on, because Assay's leaves files or the network open. */
export function needsAgentSandbox(capabilities: SandboxCapabilities): boolean {
  const { confinesFiles, confinesNetwork, waivesProtection } = capabilities;
  return !(confinesFiles && confinesNetwork) && !waivesProtection;
}

/** A folder of dependencies. Each sandbox has a private view of it, and changes to it are never part of the work. */
export interface LaidFolder {
  /** Such as `workspace/node_modules` or `store/go`. */
  at: string;
  /** The lowest first. */
  sources: LaidSource[];
}

export interface LaidSource {
  folder: string;
  /** Files and links in it that name the folder which held the workspace when it was made, such as scripts' first lines. */
  pinned?: { to: string; paths: string[] };
}

export interface Image {
  engine: EngineName;
  name: string;
  id: string;
  /** A Linux build of Node on the host. Null when the image has one. */
  node: string | null;
  /** With this, the workspace and the home are the image's own, and what a command starts outlives it. */
  workplace?: Workplace;
}

export interface SandboxOptions {
  isolation: Isolation;
  /** The folder whose content the workspace starts with; null for an empty workspace. */
  snapshot: string | null;
  /** The branch that the workspace is on, when that is not the snapshot's own. Null for a detached head. */
  branch?: string | null;
  /** In place of a snapshot: the `outside.workspace` of another sandbox that keeps changes. */
  sharedWorkspace?: string;
  /** Given to every command. Its `path` and `env` may hold placeholders. */
  toolchain?: Toolchain;
  laid?: LaidFolder[];
  /** For each command. Enforced only with `limitsResources`. */
  limits?: Limits;
  /** Needed with `hasOwnRoot`. */
  image?: Image;
  /** Keep changes to the workspace from one command to the next, and show them at `outside.workspace`. */
  keepChanges?: boolean;
  /** Host paths to show read-only at the same place, beyond the system folders and Assay's programs. */
  mounts?: string[];
  /** Host paths that stay out of sight even when a mount covers them. */
  hide?: string[];
  /** `gateway` forwards `RELAY_PORT` in the sandbox to `socketPath`. Enforced only with `confinesNetwork`. */
  network: 'none' | 'gateway' | 'host';
}

/** For the user's own programs, such as backends, which need the host whatever isolation agents have. */
export interface HostSandboxOptions extends SandboxOptions {
  /** Show the whole host, writable apart from `mounts`. Never for an agent. */
  wholeHost?: boolean;
  /** A backend's index. Under `scratch` access, changes to it are private to this sandbox. */
  index?: { folder: string; access: 'read' | 'scratch' | 'write' };
}

export interface SandboxCommand {
  argv: string[];
  /** The whole environment, apart from the toolchain's, an image's, `PATH`, `HOME`, `TMPDIR`, `PWD` and `LANG`. */
  env?: Record<string, string>;
  /** Folders to put first on `PATH`. */
  path?: string[];
  stdin?: string | Readable;
  /** In a workplace: a name or a number, in place of the workplace's user. */
  user?: string;
  /** Aborting ends the command and everything that it started. */
  signal?: AbortSignal;
  onStdout?: (chunk: Buffer) => void;
}

export interface CommandResult {
  /** Null when a signal ended it. 127 when it could not be started. */
  exitCode: number | null;
  /** The last 64 KB of each stream. */
  stdout: string;
  stderr: string;
  /** What happened on the host meanwhile that could explain a failure. Absent when nothing did. */
  disturbances?: Disturbance[];
  /** The limit that it was ended for, such as "512 MB of memory". */
  overLimit?: string;
}

/** The host process that runs a command inside a sandbox. */
export interface HostCommand {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface Folders {
  workspace: string;
  home: string;
  tmp: string;
}

export interface SandboxFolders extends Folders {
  /** Beside the workspace. It holds packages and build caches. */
  store: string;
}

/** A folder of the host, or texts by their relative paths. */
export type Content = string | Record<string, string>;

/** A workplace's snapshot: the files of a set-up, in a folder that is an image's own. */
export interface LaidSetup {
  /** The image's files that it covers. */
  covered: string[];
  /** Takes out those that are unchanged, and puts back what they covered. */
  withdraw(): Promise<void>;
  layAgain(): Promise<void>;
}

export interface Sandbox {
  /** The name, which is only for recording. Decide by `capabilities`. */
  isolation: Isolation;
  capabilities: SandboxCapabilities;
  /** The folders as commands see them. */
  inside: SandboxFolders;
  /** The same folders on the host, but not in a workplace. Commands can plant links there, so use `readFile`. */
  outside: SandboxFolders;
  /** Where the gateway must listen; undefined when commands reach loopback directly. */
  socketPath: string | undefined;
  /** Resolves once the command has ended, and outside a workplace all its descendants too. */
  run: (command: SandboxCommand) => Promise<CommandResult>;
  /** Adds files to a folder. Outside a workplace, that is one of `inside`, where no untrusted command has run yet. */
  put: (at: string, content: Content, user?: string) => Promise<void>;
  /** Only in a workplace that has a snapshot. */
  laidSetup?: LaidSetup;
  /** Only in a workplace: keeps all of the container's files as an image, and gives that image's name. */
  saveImage?: () => Promise<string>;
  /** Reads a regular file by its inside path; null when it is absent, is over 64 MB, or leads out of the sandbox. */
  readFile(path: string): Promise<Buffer | null>;
  /**
   * Ends the sandbox but keeps its `workspace`, in the folder `to` if it can be moved there. Gives the folder that
   * holds it, which the caller removes.
   */
  keep(to: string): Promise<string>;
  dispose(): Promise<void>;
}

/** What a check needs of a sandbox. The verifier of an exported task has this much, in the container that it is given. */
export type SandboxAccess = Pick<Sandbox, 'inside' | 'outside' | 'run' | 'readFile'>;

export interface HostSandbox extends Sandbox {
  /** Where commands see the index, if there is one. */
  indexDir: string;
  /** The host command line, for a caller that spawns it itself. SIGTERM ends it and all its descendants. */
  launch(command: SandboxCommand): HostCommand;
}

/** The loopback port, inside a namespace or a container, that leads to the gateway. */
export const RELAY_PORT = 18_080;
