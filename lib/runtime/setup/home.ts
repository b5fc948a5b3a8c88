import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { uniq } from 'es-toolkit';
import { git } from '../../base/git.js';
import { homeOf } from '../../base/home.js';
import { objectOf, objectsOf, parseJson, textOf } from '../../base/json.js';
import { HOME } from '../../domain/setup.js';
import { diskFile, textFile, type SubjectFile } from '../sandbox/subject-files.js';
import { installedPluginFolder } from './plugins.js';
import type { Setup } from './read.js';

const LEFT_OUT = /^(\.git|\.env(\..*)?|\.system|\.DS_Store)$/;
/** What a user keeps in the repository's folder, and git ignores. */
const LOCAL = ['CLAUDE.local.md', 'AGENTS.override.md', '.claude/rules', '.claude/skills', '.agents/skills'];
const LOCAL_SETTINGS = '.claude/settings.local.json';
/** The variables that move an agent's folder out of the home. */
const MOVED = {
  '.claude': 'CLAUDE_CONFIG_DIR',
  '.codex': 'CODEX_HOME',
  '.copilot': 'COPILOT_HOME',
  '.config': 'XDG_CONFIG_HOME',
};

function onDisk(path: string, env: NodeJS.ProcessEnv): string {
  const [top = '', ...rest] = path.split('/');
  const variable = Object.entries(MOVED).find(([folder]) => folder === top)?.[1];
  return join((variable && env[variable]) || join(homeOf(env), top), ...rest);
}

/** The files at or below `source`, to appear at `path`. Links are followed, since homes are often made of them. */
export async function filesAt(source: string, path: string, entered: string[] = []): Promise<SubjectFile[]> {
  const real = await realpath(source).catch(() => null);
  if (real === null || entered.includes(real)) return [];

  const stats = await stat(real);
  if (!stats.isDirectory()) return stats.isFile() ? [await diskFile(real, path)] : [];

  const files: SubjectFile[] = [];
  for (const name of (await readdir(real)).filter((each) => !LEFT_OUT.test(each)))
    files.push(...(await filesAt(join(real, name), posix.join(path, name), [...entered, real])));
  return files;
}

async function readJson(file: string) {
  return objectOf(parseJson(await readFile(file, 'utf8').catch(() => '')));
}

/** Of a user's settings only the plugins are taken, since the rest can hold keys. */
async function pluginSwitches(source: string, path: string): Promise<SubjectFile[]> {
  const { enabledPlugins } = await readJson(source);
  return enabledPlugins ? [textFile(path, JSON.stringify({ enabledPlugins }))] : [];
}

/** The user's own instructions, skills and plugins. `paths` are in the home. */
export async function personalFiles(
  root: string,
  paths: string[],
  env: NodeJS.ProcessEnv,
): Promise<SubjectFile[]> {
  const listIgnored = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--'];
  const listed = await git(root, [...listIgnored, ...LOCAL, LOCAL_SETTINGS]).catch(() => '');
  const ignored = listed.split('\0').filter(Boolean);
  const readLocal = (path: string) =>
    path.endsWith('settings.local.json')
      ? pluginSwitches(join(root, path), path)
      : filesAt(join(root, path), path);

  const files = await Promise.all([
    ...uniq(paths).map((path) => filesAt(onDisk(path, env), HOME + path)),
    ...ignored.map(readLocal),
    pluginSwitches(onDisk('.claude/settings.json', env), `${HOME}.claude/settings.json`),
  ]);
  return files.flat();
}

/** The installed copies of the plugins that a set-up switches on and does not hold. */
export async function installedPlugins(
  { components }: Setup,
  root: string,
  env: NodeJS.ProcessEnv,
): Promise<SubjectFile[]> {
  const missing = components.filter(({ kind, fault }) => kind === 'plugin' && fault);
  if (missing.length === 0) return [];

  const { plugins } = await readJson(onDisk('.claude/plugins/installed_plugins.json', env));
  const files = missing.map(async ({ name }) => {
    const id = name.replace('plugin:', '');
    const installs = objectsOf([objectOf(plugins)[id]].flat());
    const install = installs.find(({ projectPath }) => projectPath === root) ?? installs[0];
    return install?.installPath ? filesAt(textOf(install.installPath), installedPluginFolder(id)) : [];
  });
  return (await Promise.all(files)).flat();
}

/** The Markdown files in the home that a set-up imports and does not hold yet. */
export async function importedFromHome(
  { problems, tree }: Setup,
  env: NodeJS.ProcessEnv,
): Promise<SubjectFile[]> {
  const paths = uniq(problems.flatMap(({ path = '' }) => posix.normalize(path)));
  const wanted = paths.filter(
    (path) => path.startsWith(HOME) && path.endsWith('.md') && !tree.files.has(path),
  );
  const files = await Promise.all(wanted.map((path) => filesAt(onDisk(path.slice(HOME.length), env), path)));
  return files.flat();
}
