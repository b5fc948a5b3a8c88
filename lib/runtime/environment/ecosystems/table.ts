import type { EcosystemName } from '../../../domain/environment.js';
import type { Ecosystem } from '../ecosystem.js';
import { bun } from './bun.js';
import { cargo } from './cargo.js';
import { go } from './go.js';
import { gradle } from './gradle.js';
import { maven } from './maven.js';
import { npm } from './npm.js';
import { pip } from './pip.js';
import { pnpm } from './pnpm.js';
import { poetry } from './poetry.js';
import { uv } from './uv.js';
import { yarn } from './yarn.js';

/** They are tried in the order of `ecosystemNames`. */
export const ECOSYSTEMS: Record<EcosystemName, Ecosystem> = {
  pnpm,
  yarn,
  bun,
  npm,
  uv,
  poetry,
  pip,
  go,
  cargo,
  maven,
  gradle,
};
