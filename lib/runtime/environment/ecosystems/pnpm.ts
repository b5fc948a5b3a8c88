import { textsOf } from '../../../base/json.js';
import { script, type Ecosystem } from '../ecosystem.js';
import { DOWNLOADS } from '../install/downloads.js';
import { declaredManager, javascriptRecipe, NPM_REGISTRY, usesManager } from './javascript.js';

const LOCK_FILE = 'pnpm-lock.yaml';
const WORKSPACE_FILE = 'pnpm-workspace.yaml';
/** Its store would be a second copy of every package, so it is not kept. No stored file may be a link into it. */
const OWN_STORE = `--store-dir "$HOME/${DOWNLOADS}/pnpm" --package-import-method clone-or-copy`;

/**
 * pnpm fetches the version that `packageManager` names, unless the user's settings or registry keep it from that. Later
 * commands must then go on with the user's pnpm too, and not try again with no network.
 */
function keepVersion(declared: string): string {
  const stay = 'npm_config_manage_package_manager_versions=false pnpm_config_pm_on_fail=ignore';
  return [
    `if [ "pnpm@$(pnpm --version)" != ${declared} ]; then mkdir -p "$PNPM_HOME/chosen"`,
    `printf '#!/bin/sh\\n${stay} exec "%s" "$@"\\n' "$(command -v pnpm)" > "$PNPM_HOME/chosen/pnpm"`,
    'chmod +x "$PNPM_HOME/chosen/pnpm"; hash -r; fi',
  ].join('\n');
}

/** pnpm 10 reads no lock file from before pnpm 9. The lowest versions that the manifests allow are then the nearest. */
function installOld(flags: string): string {
  return [
    'if pnpm install --frozen-lockfile --lockfile-only --ignore-scripts 2>&1 | grep -q LOCKFILE_BREAKING_CHANGE',
    `then pnpm install --no-lockfile --config.resolution-mode=lowest-direct ${flags}`,
    `else pnpm install --frozen-lockfile ${flags}; fi`,
  ].join('; ');
}

export const pnpm: Ecosystem = {
  language: 'JavaScript',
  registry: NPM_REGISTRY,

  async detect(files) {
    if (!usesManager(files, 'pnpm', LOCK_FILE, WORKSPACE_FILE)) return null;

    const { parse } = await import('yaml');
    const byHand = `pnpm install ${files.has(LOCK_FILE) ? '--frozen-lockfile' : '--no-lockfile'}`;
    const isOld = /^lockfileVersion: '?[1-8]\b/.test(files.text(LOCK_FILE));
    const again = isOld ? installOld(OWN_STORE) : `${byHand} ${OWN_STORE}`;
    const declared = declaredManager(files);
    const start = declared === '' ? undefined : keepVersion(declared);

    return javascriptRecipe(files, {
      name: 'pnpm',
      lockFile: files.has(LOCK_FILE) ? LOCK_FILE : undefined,
      settings: [WORKSPACE_FILE, '.pnpmfile.{cjs,mjs}'],
      members: textsOf(files.parsed(WORKSPACE_FILE, parse).packages),
      install: {
        byHand,
        start,
        script: script(start ?? false, again),
        offline: { npm_config_offline: 'true', pnpm_config_verify_deps_before_run: 'false' },
      },
      again,
      // pnpm and Corepack fetch the version that `packageManager` names into these.
      env: { PNPM_HOME: '{store}/pnpm', COREPACK_HOME: '{store}/corepack' },
      path: ['{store}/pnpm/chosen'],
      inImage: `npm install --global ${declared || 'pnpm@10'}`,
    });
  },
};
