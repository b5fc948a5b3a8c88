import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { findProgram } from '../lib/base/find-program.js';
import { sha256 } from '../lib/base/hash.js';
import { homeOf } from '../lib/base/home.js';
import { causeOf, InputError, messageOf } from '../lib/base/input-error.js';
import { proxiedFetch } from '../lib/base/network.js';
import { cachedProgram, findConda, installFromCondaForge, installProgram } from '../lib/base/tool-cache.js';
import { unpack } from '../lib/base/unpack.js';

const VERSION = '1.7.0';
const RELEASE = `https://github.com/temporalio/cli/releases/download/v${VERSION}`;

async function download(url: string): Promise<Buffer> {
  const response = await proxiedFetch()(url).catch((error: unknown) => {
    throw new Error(`${url}: ${causeOf(error instanceof Error ? (error.cause ?? error) : error)}`);
  });
  if (!response.ok) throw new Error(`${url} answers ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

async function installRelease(release: string, prefix: string): Promise<void> {
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const name = `temporal_cli_${VERSION}_${process.platform}_${architecture}.tar.gz`;

  const checksums = (await download(`${release}/checksums.txt`)).toString('utf8').split('\n');
  const archive = await download(`${release}/${name}`);
  const found = sha256(archive);
  if (!checksums.some((line) => line.startsWith(found) && line.trim().endsWith(name)))
    throw new Error(`${name} does not have its published checksum, and was discarded`);

  await mkdir(join(prefix, 'bin'), { recursive: true });
  await unpack(archive, join(prefix, 'bin'), { files: ['temporal'] });
}

/** Installs from conda-forge where there is a conda, and from Temporal's own release where that does not work. */
export async function installTemporal(
  prefix: string,
  conda: string | undefined,
  release = RELEASE,
): Promise<void> {
  if (!conda) return installRelease(release, prefix);

  try {
    await installFromCondaForge(conda, `temporalio-cli>=${VERSION}`, prefix);
  } catch (condaError) {
    await rm(prefix, { recursive: true, force: true });
    await installRelease(release, prefix).catch((error: unknown) => {
      throw new Error(`${messageOf(error)}\nBefore that: ${messageOf(condaError)}`);
    });
  }
}

/** The `temporal` program: from `PATH`, from Assay's cache, or freshly installed there. */
export async function temporalBinary(
  onInstall: (message: string) => void = () => undefined,
): Promise<string> {
  const found = findProgram('temporal') ?? cachedProgram('temporal');
  if (found) return found;

  onInstall('Installing the Temporal server into Assay’s cache. This happens once.');
  try {
    return await installProgram('temporal', (prefix) => installTemporal(prefix, findConda()));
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

/** The `temporal` program needs these for a user id with no line in /etc/passwd. */
export function userVariables(): { USER: string; HOME: string } {
  const { USER = '' } = process.env;
  return { USER: USER === '' ? 'assay' : USER, HOME: homeOf(process.env) };
}
