import type { Ecosystem } from '../ecosystem.js';
import { javascriptRecipe, NPM_REGISTRY } from './javascript.js';

export const npm: Ecosystem = {
  language: 'JavaScript',
  registry: NPM_REGISTRY,

  detect(files) {
    if (!files.has('package.json')) return null;
    const lockFile = ['npm-shrinkwrap.json', 'package-lock.json'].find((path) => files.has(path));

    return javascriptRecipe(files, {
      name: 'npm',
      lockFile,
      settings: [],
      install: {
        byHand: lockFile ? 'npm ci' : 'npm install --no-package-lock',
        offline: { npm_config_offline: 'true', npm_config_update_notifier: 'false' },
      },
      again: 'npm install --no-save',
    });
  },
};
