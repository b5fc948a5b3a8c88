import { execa } from 'execa';
import { InputError } from '../../base/input-error.js';
import { trackedPaths } from './fingerprint.js';

export interface RepositoryComparison {
  remote: string;
  local_only_count: number;
  remote_only_count: number;
  recursive_diff_clean: boolean;
}

const DIFFERENT = 1;

/** `.assay` is left out with `.git`, since an audit writes there and would spoil the next one. */
async function haveSameFiles(local: string, remote: string): Promise<boolean> {
  const flags = ['-r', '-q', '--no-dereference', '-x', '.git', '-x', '.assay'];
  const { exitCode, stderr } = await execa('diff', [...flags, local, remote], {
    reject: false,
    stdout: 'ignore',
  });

  if (exitCode === 0 || exitCode === DIFFERENT) return exitCode === 0;
  throw new InputError(`The working trees could not be compared: ${stderr || 'install "diff".'}`);
}

function countMissing(paths: readonly string[], from: readonly string[]): number {
  const present = new Set(from);
  return new Set(paths.filter((path) => !present.has(path))).size;
}

export async function compareRepositories(local: string, remote: string): Promise<RepositoryComparison> {
  const [localPaths, remotePaths, isSame] = await Promise.all([
    trackedPaths(local),
    trackedPaths(remote),
    haveSameFiles(local, remote),
  ]);

  return {
    remote,
    local_only_count: countMissing(localPaths, remotePaths),
    remote_only_count: countMissing(remotePaths, localPaths),
    recursive_diff_clean: isSame,
  };
}
