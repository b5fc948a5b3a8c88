import type { Ecosystem } from '../ecosystem.js';
import { declaredManager, javascriptRecipe, NPM_REGISTRY, usesManager } from './javascript.js';

const LOCK_FILE = 'yarn.lock';

export const yarn: Ecosystem = {
  language: 'JavaScript',
  registry: NPM_REGISTRY,

  detect(files) {
    if (!usesManager(files, 'yarn', LOCK_FILE)) return null;

    const isModern =
      /^yarn@(?!1\.)/.test(declaredManager(files)) || /^__metadata:/m.test(files.text(LOCK_FILE));
    const frozen = isModern ? '--immutable' : '--frozen-lockfile';
    const unlocked = isModern ? '--no-immutable' : '--no-lockfile';
    const byHand = `yarn install ${files.has(LOCK_FILE) ? frozen : unlocked}`;

    return javascriptRecipe(files, {
      name: 'yarn',
      lockFile: files.has(LOCK_FILE) ? LOCK_FILE : undefined,
      settings: ['.yarnrc', '.yarnrc.yml', '.yarn/{releases,plugins,patches,cache}/**'],
      install: { byHand, offline: { npm_config_offline: 'true', YARN_ENABLE_NETWORK: 'false' } },
      again: byHand,
      // From version 2, Yarn keeps the state of an install in the project, outside `node_modules`.
      alwaysLinks: isModern,
      env: { COREPACK_HOME: '{store}/corepack', ...(isModern && { YARN_GLOBAL_FOLDER: '{store}/yarn' }) },
      inImage: isModern ? 'npm install --global --force corepack' : undefined,
    });
  },
};
