import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { resolveLinks, isWithin } from '../../../base/paths.js';
import type { Folders } from '../../../domain/sandbox.js';
import type { Transcript } from '../../../domain/transcript.js';
import { parseMcpTool } from '../grant.js';
import type { ToolStep } from '../stream/reading.js';

/** What any program touches merely by running. */
const SYSTEM_PATHS = [
  ...['/bin', '/sbin', '/usr', '/lib', '/lib64', '/etc', '/dev', '/nix/store'],
  // macOS, with its compilers, headers and packages.
  ...['/System', '/Library/Developer', '/Library/Frameworks', '/Library/Java', '/Applications/Xcode.app'],
  ...['/opt/homebrew', '/opt/local'],
];
const PATH_KEY = /path|dir|^cwd$/i;
/** Matches a command that is given the root folder. Elsewhere a lone slash is usually a pattern or a division sign. */
const ROOT_WALK = /\b(cd|ls|find|grep|rg|du|tree)\s(.*\s)?\/\*?(\s|$)/;
const QUOTED_ARGUMENT = /(['"])[^'"]*\1(?=\s)/g;
const LONGEST_PATH = 1024;

function valuesOf(input: unknown, isWanted: (key: string) => boolean): string[] {
  if (typeof input !== 'object' || input === null) return [];

  const values = Object.entries(input).flatMap(([key, value]: [string, unknown]) =>
    isWanted(key) ? value : [],
  );
  return values.filter((value) => typeof value === 'string');
}

class PathAudit {
  private readonly allowed: string[];
  /** Where the shell was left, for an agent that keeps one shell between calls. */
  private shellFolder: string;

  constructor(
    private readonly folders: Folders,
    mounts: string[],
  ) {
    const { workspace, home, tmp } = folders;
    this.allowed = [workspace, home, tmp, process.execPath, ...mounts, ...SYSTEM_PATHS].map((path) =>
      resolveLinks(path),
    );
    this.shellFolder = workspace;
  }

  escapesOf(step: ToolStep): string[] {
    const isShell = step.tool === 'Bash';
    // A shell command can read a file and still fail. Any other tool that fails has shown the agent nothing.
    const mayHaveRun = step.status === 'ok' || (isShell && step.status === 'error');
    if (!mayHaveRun || parseMcpTool(step.tool)) return [];

    const isPathKey = (key: string) => PATH_KEY.test(key) || (step.tool === 'Glob' && key === 'pattern');
    const paths = valuesOf(step.input, isPathKey).map((path) => this.locate(path, this.folders.workspace));
    const commands = isShell ? valuesOf(step.input, (key) => key === 'command') : [];

    return [...paths.filter((path) => this.isOutside(path)), ...commands.flatMap((line) => this.check(line))];
  }

  /**
   * The outside paths that a shell command touched. An agent may start each command in the workspace or keep one shell,
   * so a command counts only if it escapes from both starting folders.
   */
  private check(command: string): string[] {
    const fresh = this.walk(command, this.folders.workspace);
    const kept = this.walk(command, this.shellFolder);
    this.shellFolder = kept.folder;
    return fresh.escapes.length > 0 ? kept.escapes : [];
  }

  private walk(command: string, start: string): { escapes: string[]; folder: string } {
    const escapes: string[] = [];
    let folder = start;

    for (const part of command.split(/[;&|\n()`]+/)) {
      const words = part.split(/[\s'"<>=,]+/).filter((word) => word !== '' && word.length < LONGEST_PATH);
      const paths = words.map((word) => this.locate(word, folder)).filter((path) => path !== '/');
      if (ROOT_WALK.test(part.replace(QUOTED_ARGUMENT, ''))) escapes.push('/');
      // Only paths that exist count, since a word can merely look like one, as a URL route in a search pattern does.
      escapes.push(...paths.filter((path) => existsSync(path) && this.isOutside(path)));

      const target = words.includes('cd') ? words[words.indexOf('cd') + 1] : undefined;
      if (target) folder = this.locate(target, folder);
    }
    return { escapes, folder };
  }

  private locate(word: string, from: string): string {
    const beforeWildcard = word.replace(/(?<=^|\/)[^/]*[*?].*$/s, '');
    return resolve(
      from,
      beforeWildcard.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => this.folders.home),
    );
  }

  private isOutside(path: string): boolean {
    const real = resolveLinks(path);
    return !this.allowed.some((folder) => isWithin(real, folder));
  }
}

/** The paths outside its own folders that an agent's tools touched. It takes Assay's tool names. */
export function escapedPaths(transcript: Transcript, folders: Folders, mounts: string[]): string[] {
  const audit = new PathAudit(folders, mounts);
  return [...new Set(transcript.flatMap((step) => (step.type === 'tool' ? audit.escapesOf(step) : [])))];
}
