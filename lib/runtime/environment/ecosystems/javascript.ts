/** What npm, pnpm, Yarn and Bun have in common. */
import { posix } from 'node:path';
import { pickBy } from 'es-toolkit';
import { objectOf, textOf, textsOf, type JsonObject } from '../../../base/json.js';
import { pinnedVersion, type Install, type Recipe, type RegistrySettings } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';

/** The keys of `package.json` that bear on an install. Scripts are not among them, since they need the source. */
const INSTALL_KEYS =
  /^(name|private|workspaces|overrides|resolutions|pnpm|packageManager|engines|devEngines|os|cpu|catalogs?|installConfig|allowScripts|\w*[dD]ependencies(Meta)?)$/;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];
const LOCAL_PACKAGE = /^(?:file:|link:|portal:|(?=\.{1,2}\/))(.+)/;

export const NPM_REGISTRY: RegistrySettings = {
  files: (env) => ({
    '.npmrc': [env.NPM_CONFIG_USERCONFIG, env.npm_config_userconfig, '~/.npmrc'],
    '.yarnrc': ['~/.yarnrc'],
    '.yarnrc.yml': ['~/.yarnrc.yml'],
    '.bunfig.toml': ['~/.bunfig.toml'],
  }),
  variables:
    /^(npm_config_(.*registry|.*auth.*|.*password|cafile|strict_ssl|.*proxy)|(npm|node_auth)_token|yarn_(npm_.*|registry)|bun_config_(registry|token)|corepack_(npm_.*|integrity_keys))$/i,
  projectFiles: ['.npmrc', '.yarnrc.yml', 'bunfig.toml'],
};

export interface PackageManager {
  name: string;
  lockFile: string | undefined;
  /** Globs for its other files. */
  settings: string[];
  /** Globs for the folders of a workspace's packages, where `package.json` does not list them. */
  members?: string[];
  install: Pick<Install, 'byHand' | 'offline' | 'start'> & { script?: string };
  /** Installs in a snapshot whose `node_modules` is up to date, which runs the project's own scripts. */
  again: string;
  /** It makes files of its own in each snapshot. */
  alwaysLinks?: boolean;
  env?: Record<string, string>;
  path?: string[];
  /** Adds it to Node's image. */
  inImage?: string;
}

const manifestAt = (files: ProjectFiles, path: string) => files.parsed(path, JSON.parse);

/** Whether a project uses this package manager, by its `packageManager` or, with none, by its lock file. */
export function usesManager(files: ProjectFiles, name: string, ...signs: string[]): boolean {
  if (!files.has('package.json')) return false;
  const declared = declaredManager(files);
  return declared ? declared.startsWith(`${name}@`) : signs.some((path) => files.has(path));
}

/** Such as `pnpm@10.4.1`; empty when the project names none. */
export function declaredManager(files: ProjectFiles): string {
  return /^\w+@\d[\w.-]*/.exec(textOf(manifestAt(files, 'package.json').packageManager))?.[0] ?? '';
}

function dependenciesOf(manifest: JsonObject): string[] {
  const lists = Object.entries(manifest).filter(([key]) => /ependencies$/.test(key));
  return lists.flatMap(([, list]) => textsOf(Object.values(objectOf(list))));
}

function memberManifests(files: ProjectFiles, { members = [] }: PackageManager): string[] {
  const { workspaces } = manifestAt(files, 'package.json');
  const globs = [...members, ...textsOf(workspaces), ...textsOf(objectOf(workspaces).packages)];
  const manifests = globs.map((glob) =>
    glob.replace(/^(!?)(.*)$/, (_, not: string, folder: string) => not + posix.join(folder, 'package.json')),
  );
  return files.matching(...manifests, '!**/node_modules/**').filter((path) => path !== 'package.json');
}

/** The files of packages that are installed from a path, and a member's programs, which get links only if they exist. */
function localFiles(files: ProjectFiles, path: string): string[] {
  const manifest = manifestAt(files, path);
  const programs =
    path === 'package.json' ? [] : textsOf([manifest.bin, ...Object.values(objectOf(manifest.bin))]);
  const packages = dependenciesOf(manifest).flatMap((range) => LOCAL_PACKAGE.exec(range)?.[1] ?? []);
  return [...programs, ...packages].flatMap((local) =>
    files.under(posix.join(posix.dirname(path), local, '.')),
  );
}

function reducedManifest(files: ProjectFiles, path: string, isWorkspace: boolean): string {
  const isKept = (key: string) => INSTALL_KEYS.test(key) || (isWorkspace && ['version', 'bin'].includes(key));
  return JSON.stringify(pickBy(manifestAt(files, path), (_value, key) => isKept(key)));
}

export function javascriptRecipe(files: ProjectFiles, manager: PackageManager): Recipe {
  const { name, lockFile, install } = manager;
  const members = memberManifests(files, manager);
  const paths = ['package.json', ...members];
  const manifests = paths.map((path) => manifestAt(files, path));

  const hasScript = (manifest: JsonObject, script: string) => script in objectOf(manifest.scripts);
  const needsLink =
    manager.alwaysLinks === true ||
    files.has('binding.gyp') ||
    manifests.some((manifest) => INSTALL_SCRIPTS.some((script) => hasScript(manifest, script)));
  const isEmpty = members.length === 0 && manifests.flatMap(dependenciesOf).length === 0;
  const node = pinnedVersion(files, /^node(js)?$/, '.nvmrc', '.node-version') ?? process.versions.node;

  return {
    tools: [{ name: 'node' }, { name }],
    install: isEmpty
      ? null
      : {
          script: install.byHand,
          ...install,
          folders: ['node_modules'],
          link: needsLink ? manager.again : undefined,
          linksAfterAnySetup: true,
        },
    test: hasScript(manifests[0] ?? {}, 'test') ? `${name} run test` : null,
    lockFiles: [
      ...paths,
      ...(lockFile ? [lockFile] : []),
      ...files.matching('.npmrc', 'patches/**', ...manager.settings),
      ...paths.flatMap((path) => localFiles(files, path)),
    ],
    reduced: Object.fromEntries(
      paths.map((path) => [path, reducedManifest(files, path, members.length > 0)]),
    ),
    env: manager.env,
    path: manager.path,
    image: {
      name: `node:${Number.parseInt(node, 10)}-bookworm`,
      folders: ['/usr/local', '/opt'],
      run: manager.inImage,
    },
  };
}
