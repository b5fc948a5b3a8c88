import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { findProgram } from './find-program.js';
import { homeOf, writableHome } from './home.js';
import { withLock } from './lock.js';

const COMPLETE = '.complete';

const isComplete = (prefix: string) => existsSync(join(prefix, COMPLETE));

function prefixOf(program: string): string {
  const { ASSAY_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const chosen = ASSAY_CACHE_DIR ?? (XDG_CACHE_HOME && join(XDG_CACHE_HOME, 'assay'));
  if (chosen) return join(chosen, program);

  // A home that is read-only may have been filled earlier, as when an image is built.
  const inHome = (home: string) => join(home, '.cache', 'assay', program);
  const usual = inHome(homeOf(process.env));
  return isComplete(usual) ? usual : inHome(writableHome());
}

/** A program that Assay installed earlier. */
export function cachedProgram(program: string): string | undefined {
  const prefix = prefixOf(program);
  return isComplete(prefix) ? join(prefix, 'bin', program) : undefined;
}

/** Calls `install` to put `bin/<program>` in a cache folder. A lock ensures that concurrent processes install once. */
export async function installProgram(
  program: string,
  install: (prefix: string) => Promise<void>,
): Promise<string> {
  const prefix = prefixOf(program);
  await mkdir(join(prefix, '..'), { recursive: true, mode: 0o755 });

  await withLock(prefix, async () => {
    if (cachedProgram(program)) return;

    await rm(prefix, { recursive: true, force: true });
    await install(prefix);
    // Whatever the umask, no other account may replace a program that this one will run.
    await execa('chmod', ['-R', 'go-w', prefix], { reject: false });
    await writeFile(join(prefix, COMPLETE), '');
  });
  return join(prefix, 'bin', program);
}

export function findConda(): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name)).find(Boolean);
}

export async function installFromCondaForge(conda: string, spec: string, prefix: string): Promise<void> {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await execa(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec], {
    stdin: 'ignore',
    env: { HOME: writableHome() },
  });
}
