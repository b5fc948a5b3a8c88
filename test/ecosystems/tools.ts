import { homedir } from 'node:os';
import { join } from 'node:path';
import { scratchFolder } from '../support/scratch.js';
import { PATH_WITH_TOOLS } from './places.js';

/** Gives this process every package manager, and a fresh home. The version managers keep their toolchains in the real one. */
export function useTools(): void {
  process.env.RUSTUP_HOME ??= join(homedir(), '.rustup');
  process.env.PYENV_ROOT ??= join(homedir(), '.pyenv');
  Object.assign(process.env, { PATH: PATH_WITH_TOOLS, HOME: scratchFolder() });
}
