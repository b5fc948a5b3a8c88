import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { attempt } from 'es-toolkit';
import { execa } from 'execa';
import { findProgram } from '../../../base/find-program.js';
import { homeOf } from '../../../base/home.js';
import { InputError } from '../../../base/input-error.js';
import { lastLines } from '../../../base/last-lines.js';
import type { ProjectFiles } from '../project-files.js';
import { misePins } from './mise.js';

const ASK_MS = 60_000;
/** Asking where a program is must not install one. */
const NO_INSTALLS = { RUSTUP_AUTO_INSTALL: '0', MISE_AUTO_INSTALL: 'false', UV_PYTHON_DOWNLOADS: 'never' };

/** The line by which a shim of pyenv, rbenv and their like tells the manager where its installs are. */
const ROOT_EXPORT = /^export (\w+_ROOT)="(.+)"$/m;

/** Empty for a program that is too large to be a shim's script. */
const shimText = (path: string) => (statSync(path).size < 10_000 ? readFileSync(path, 'utf8') : '');

/** Without this variable the manager looks in `HOME`, which need not be where it is installed. */
function rootVariableOf(shim: string): Record<string, string> {
  const [, name, root] = ROOT_EXPORT.exec(shimText(shim)) ?? [];
  return name && root ? { [name]: root } : {};
}

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => statSync(path, { throwIfNoEntry: false }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

/** The version manager that `path` is a shim of. Each of them answers `which`. */
function managerOf(path: string, env: NodeJS.ProcessEnv): string | undefined {
  const folder = dirname(path);
  const rustup = join(folder, 'rustup');
  if (isSameFile(path, rustup)) return rustup;
  // Once it is activated, mise puts its installs on `PATH` in place of shims.
  if (path.includes('/mise/installs/')) return findProgram('mise', env);
  if (basename(folder) !== 'shims') return undefined;

  const home = dirname(folder);
  const name = /\b(pyenv|asdf|mise|rbenv|nodenv|goenv|jenv)\b/.exec(
    `${shimText(path)} ${basename(home)}`,
  )?.[1];
  const mise = findProgram('mise', env);
  if (mise && isSameFile(path, mise)) return mise;
  return name && (findProgram(join(home, 'bin', name), env) ?? findProgram(name, env));
}

/** Runs a command that prints a program's path. */
export async function askForPath([program = '', ...args]: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const options = {
    env: { ...env, ...NO_INSTALLS },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  } as const;
  const { stdout, stderr } = await execa(program, args, { ...options, cwd, timeout: ASK_MS });
  return isAbsolute(stdout) && existsSync(stdout) ? { path: stdout } : { output: lastLines(stderr, 6) };
}

/** Where tools are looked for: a commit's files, the checkout, and the user's variables. */
export interface Search {
  files: ProjectFiles;
  root: string;
  env: NodeJS.ProcessEnv;
}

/** The program behind a version manager's shim, as it is for the project's files. Any other path is given back. */
export async function behindShim(path: string, search: Search): Promise<string> {
  const { files, root, env } = search;
  const manager = managerOf(path, env);
  if (!manager) return path;

  const which = [manager, 'which', basename(path)];
  const answer = await (basename(manager) === 'mise'
    ? askForPath(which, root, { ...env, ...misePins(files) })
    : askForPath(which, files.folder, { ...env, ...rootVariableOf(path) }));
  if (answer.path) return answer.path === path ? path : behindShim(answer.path, search);
  throw new InputError(
    `${basename(manager)} has no "${basename(path)}" for this project. Install the version that the project asks for.\n${answer.output ?? ''}`,
  );
}

/** The folder of programs of the newest Node that nvm has for the project's `.nvmrc`. nvm has no shims. */
export function nvmFolder(files: ProjectFiles, env: NodeJS.ProcessEnv): string | undefined {
  const nvm = env.NVM_DIR ?? join(homeOf(env), '.nvm');
  const versions = join(nvm, 'versions/node');
  let wanted = (files.text('.nvmrc') || files.text('.node-version')).replace(/#.*/g, '').trim();

  // `lts/*` is an alias of an alias.
  for (let hops = 0; hops < 3 && /^[a-z][\w/*-]+$/.test(wanted) && !/^v\d/.test(wanted); hops++)
    wanted = attempt(() => readFileSync(join(nvm, 'alias', wanted), 'utf8').trim())[1] ?? '';

  const prefix = `v${wanted.replace(/^v/, '')}.`;
  const installed = attempt(() => readdirSync(versions))[1] ?? [];
  const newest = installed
    .filter((name) => `${name}.`.startsWith(prefix))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
  return newest && join(versions, newest, 'bin');
}
