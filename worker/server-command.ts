import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The dynamic loader of this process, if it can load `binary` too. */
function loaderFor(binary: string): string | undefined {
  const loader = /\/\S*\/ld-linux\S*$/m.exec(readFileSync('/proc/self/maps', 'utf8'))?.[0];
  return loader && spawnSync(loader, ['--verify', binary]).status === 0 ? loader : undefined;
}

/**
 * The words that start the server. It hashes its own executable as it starts, which for conda-forge's 590 MB takes
 * a core for a second. When the dynamic loader runs it, the executable is the loader; a link keeps the process's name.
 */
export function serverCommand(binary: string, stateDir: string): [string, ...string[]] {
  const link = join(stateDir, 'loader', 'temporal');

  try {
    const loader = loaderFor(binary);
    if (!loader) return [binary];

    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(loader, link);
    return [link, binary];
  } catch {
    return [binary];
  }
}
