import type { Ecosystem } from '../ecosystem.js';
import { declaredManager, javascriptRecipe, NPM_REGISTRY, usesManager } from './javascript.js';

const LOCK_FILES = ['bun.lock', 'bun.lockb'];

export const bun: Ecosystem = {
  language: 'JavaScript',
  registry: NPM_REGISTRY,

  detect(files) {
    if (!usesManager(files, 'bun', ...LOCK_FILES)) return null;

    const lockFile = LOCK_FILES.find((path) => files.has(path));
    const byHand = `bun install ${lockFile ? '--frozen-lockfile' : '--no-save'}`;
    const recipe = javascriptRecipe(files, {
      name: 'bun',
      lockFile,
      settings: ['bunfig.toml'],
      install: { byHand, offline: { npm_config_offline: 'true' } },
      again: byHand,
      inImage: `npm install --global ${declaredManager(files) || 'bun'}`,
    });
    return { ...recipe, test: recipe.test ?? 'bun test' };
  },
};
