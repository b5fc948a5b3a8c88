import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Install } from '../definition.js';

/** Puts the `rg` that ships with Assay on an agent's `PATH`. */
export async function withRipgrep(install: Install): Promise<Install> {
  const { rgPath } = await import('@vscode/ripgrep');
  const folder = dirname(realpathSync(rgPath));
  return { ...install, mounts: [...install.mounts, folder], path: [...install.path, folder] };
}
