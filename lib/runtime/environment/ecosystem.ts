import type { ProjectFiles } from './project-files.js';

export interface ToolNeed {
  name: string;
  /** The project can do without it. */
  isOptional?: boolean;
  /** A command that prints its path, to be asked before `PATH` is searched. */
  ask?: string[];
}

/** An official image that has a toolchain, and how to bring that toolchain into another image. */
export interface ToolchainImage {
  name: string;
  folders: string[];
  /** Folders to add to `PATH`, and other variables, when it is brought. */
  path?: string[];
  env?: Record<string, string>;
  /** Adds the package manager. */
  run?: string;
}

export interface Install {
  /** What a person would run. It is also run in each snapshot if `script` cannot do without the source. */
  byHand: string;
  /** Installs what other people wrote, and nothing of the project's own. It runs once for each content of `lockFiles`. */
  script: string;
  /**
   * The script sees the whole snapshot, and must itself see to it that nothing made from the source is kept: another
   * commit's source may be this one's solution. Otherwise it sees only `lockFiles`.
   */
  readsSource?: true;
  /** The names of the workspace's folders that are kept, besides `{store}`. */
  folders: string[];
  /** Installs the project itself, in each snapshot. */
  link?: string;
  /** What `link` makes does not depend on the agent's set-up, so all arms share one run of it. */
  linkIgnoresSetup?: true;
  /** `link` also follows a command of the user's own that takes the place of `script`. */
  linksAfterAnySetup?: true;
  /** For a command of the user's own that is only this package manager's install, with other flags. */
  variant?: { of: RegExp; steps: (command: string) => Pick<Install, 'script' | 'link'> };
  /** Comes before any command that takes the place of `script`. */
  start?: string;
  /** For every command after the install, so that none waits for a network that it does not have. */
  offline?: Record<string, string>;
}

/** What one commit needs. Variables and paths may hold `{workspace}`, `{home}` and `{store}`. */
export interface Recipe {
  tools: ToolNeed[];
  /** Null when there is nothing to install. */
  install: Install | null;
  test: string | null;
  /** The files that decide the dependencies. */
  lockFiles: string[];
  /** For some of those, the text with all that is irrelevant taken out, so that more commits share an install. */
  reduced?: Record<string, string>;
  env?: Record<string, string>;
  path?: string[];
  image: ToolchainImage;
}

/** Where a package manager finds its registries and their tokens. */
export interface RegistrySettings {
  /** From each path in the install's home to the places on the host that it may come from, the first found winning. */
  files: (env: NodeJS.ProcessEnv) => Record<string, (string | undefined)[]>;
  variables: RegExp;
  /** The project's own settings, which may name more variables. */
  projectFiles?: string[];
  /** Runs before an install, for a tool that does not look in the home. */
  prelude?: string;
}

export interface Ecosystem {
  /** Of each language, only the first ecosystem that is detected is used. */
  language: string;
  /** Null when the project does not use it. */
  detect(files: ProjectFiles): Promise<Recipe | null> | Recipe | null;
  registry: RegistrySettings;
}

/** The major version of the Node that runs Assay. */
export const NODE_MAJOR = Number.parseInt(process.versions.node, 10);

/** A shell script that stops at its first failure. */
export function script(...lines: (string | false)[]): string {
  return ['set -e', ...lines.filter((line) => line !== false)].join('\n');
}

/** A prelude that links settings from the install's home into the folder that a tool's own variable names, if it is set. */
export function linkSettings(glob: string, variable: string): string {
  const folder = `"$${variable}"`;
  const link = `[ ! -f "$file" ] || ln -s "$file" ${folder} 2>/dev/null || true`;
  return `if [ ${folder} ]; then mkdir -p ${folder}; for file in "$HOME"/${glob}; do ${link}; done; fi`;
}

/** The first `major` or `major.minor` in the first of some files that has one, such as `.nvmrc`. */
export function pinnedVersion(files: ProjectFiles, tool: RegExp, ...paths: string[]): string | undefined {
  const listed = ['.tool-versions', 'mise.toml', '.mise.toml']
    .flatMap((path) => files.text(path).split('\n'))
    .filter((line) => tool.test(/^\w*/.exec(line)?.[0] ?? ''));
  const texts = [...paths.map((path) => files.text(path)), ...listed];
  return texts.map((text) => /\d+(\.\d+)?/.exec(text)?.[0]).find(Boolean);
}
