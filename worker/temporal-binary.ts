import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { findProgram } from '../lib/package/find-program.js';
import {
  cachedProgram,
  findConda,
  installFromCondaForge,
  installProgram,
} from '../lib/package/tool-cache.js';
import { InputError, messageOf } from '../lib/spec/input-error.js';

const VERSION = '1.7.0';
const RELEASES = 'https://github.com/temporalio/cli/releases/download';

async function installRelease(prefix: string): Promise<void> {
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const url = `${RELEASES}/v${VERSION}/temporal_cli_${VERSION}_${process.platform}_${architecture}.tar.gz`;

  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${url} answers ${response.status}`);

  const tar = await import('tar');
  await mkdir(join(prefix, 'bin'), { recursive: true });
  await pipeline(
    [Buffer.from(await response.arrayBuffer())],
    tar.extract({ cwd: join(prefix, 'bin') }, ['temporal']),
  );
}

/** The `temporal` program: from `PATH`, from Assay's cache, or freshly installed there. */
export async function temporalBinary(
  onInstall: (message: string) => void = () => undefined,
): Promise<string> {
  const found = findProgram('temporal') ?? cachedProgram('temporal');
  if (found) return found;

  onInstall('Installing the Temporal server into Assay’s cache. This happens once.');
  const conda = findConda();

  try {
    return await installProgram('temporal', (prefix) =>
      conda ? installFromCondaForge(conda, `temporalio-cli>=${VERSION}`, prefix) : installRelease(prefix),
    );
  } catch (error) {
    const command =
      process.platform === 'darwin'
        ? 'brew install temporal'
        : 'curl -sSf https://temporal.download/cli.sh | sh';
    throw new InputError(
      `The Temporal server could not be installed: ${messageOf(error)}\nInstall it, and put it on PATH:\n  ${command}`,
    );
  }
}
