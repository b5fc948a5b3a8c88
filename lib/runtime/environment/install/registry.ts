import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { uniq } from 'es-toolkit';
import { homeOf } from '../../../base/home.js';
import { captured } from '../../../base/lists.js';
import { isFile } from '../../../base/paths.js';
import type { RegistrySettings } from '../ecosystem.js';
import type { ProjectFiles } from '../project-files.js';
import { DOWNLOADS } from './downloads.js';
import { REFERENCE, secretsIn } from './secrets.js';

/** What any package manager may read. */
const NETWORK: RegistrySettings = {
  files: (env) => ({ '.netrc': [env.NETRC, '~/.netrc'] }),
  variables:
    /^((https?|no)_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|git_ssl_cainfo)$/i,
};

/** A project's files may name a registry's variables, but must not be able to ask for a model's key. */
const FOR_REGISTRY =
  /^(?!(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|AWS|AZURE|LLM|TEMPORAL)_).*(TOKEN|AUTH|PASS|_PAT$|USER|REGISTRY)/i;
/** The sandbox has its own values for these. */
const OF_THE_SHELL = /^(HOME|PATH|PWD|TMPDIR|XDG_\w+)$/;
/** The user's settings may put a cache where the sandbox cannot write. */
const OWN_CACHES = [
  `export npm_config_cache="$HOME/${DOWNLOADS}/npm" npm_config_prefer_offline=true`,
  `export PIP_CACHE_DIR="$HOME/${DOWNLOADS}/pip" UV_CACHE_DIR="$HOME/uv"`,
];
const CERTIFICATE_SETTING = /^\s*(?:cafile|cert|cainfo)\s*=\s*"?(\/[^"\n]+)/gm;

/** What only an install is given. */
export interface RegistryAccess {
  /** By path within the home. */
  files: Record<string, string>;
  env: Record<string, string>;
  /** Certificates and folders of packages that the settings name. */
  mounts: string[];
  prelude: string[];
  /** Text to keep out of whatever is stored or shown. */
  secrets: string[];
}

function settingsFiles(all: RegistrySettings[], env: NodeJS.ProcessEnv): Record<string, string> {
  const entries = all.flatMap(({ files }) => Object.entries(files(env)));

  return Object.fromEntries(
    entries.flatMap(([name, places]) => {
      const paths = places.flatMap((place) => place?.replace(/^~(?=\/)/, homeOf(env)) ?? []);
      const path = paths.find(isFile);
      return path ? [[name, readFileSync(path, 'utf8')]] : [];
    }),
  );
}

function projectSettings(all: RegistrySettings[], files: ProjectFiles): string[] {
  return all.flatMap(({ projectFiles = [] }) => projectFiles.map((path) => files.text(path)));
}

/** The variables that a project's own settings refer to, such as `NPM_TOKEN`. */
export function variablesNamedBy(all: RegistrySettings[], files: ProjectFiles): string[] {
  const names = projectSettings(all, files).flatMap((text) => captured(text, REFERENCE));
  return uniq(names).filter((name) => FOR_REGISTRY.test(name));
}

/** The user's settings for some registries. `root` is the checkout, which may hold an `.npmrc` that git ignores. */
export function registryAccess(
  settings: RegistrySettings[],
  project: ProjectFiles,
  root: string,
  userEnv: NodeJS.ProcessEnv,
): RegistryAccess {
  const all = uniq([NETWORK, ...settings]);
  const files = settingsFiles(all, userEnv);

  const isForNpm = all.some(({ projectFiles }) => projectFiles?.includes('.npmrc'));
  if (isForNpm && !project.has('.npmrc') && isFile(join(root, '.npmrc')))
    files['.npmrc'] = `${files['.npmrc'] ?? ''}\n${readFileSync(join(root, '.npmrc'), 'utf8')}`;

  const texts = Object.values(files);
  const referred = texts
    .flatMap((text) => captured(text, REFERENCE))
    .filter((name) => !OF_THE_SHELL.test(name));
  const named = [...referred, ...variablesNamedBy(all, project)];
  const given = Object.entries(userEnv).flatMap(([name, value]) =>
    value === undefined ? [] : [{ name, value }],
  );
  const ofTools = given.filter(({ name }) => all.some(({ variables }) => variables.test(name)));
  const env = Object.fromEntries(
    [...ofTools, ...given.filter(({ name }) => named.includes(name))].map(({ name, value }) => [name, value]),
  );

  const paths = [
    ...ofTools.map(({ value }) => value),
    ...texts.flatMap((text) => captured(text, CERTIFICATE_SETTING)),
  ];
  return {
    files,
    env,
    mounts: uniq(paths.filter((path) => isAbsolute(path) && existsSync(path))),
    prelude: [...OWN_CACHES, ...all.flatMap(({ prelude }) => prelude ?? [])],
    secrets: secretsIn([...texts, ...projectSettings(all, project)], env),
  };
}
