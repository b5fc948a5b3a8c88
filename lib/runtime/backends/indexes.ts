import { readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { contentKey, sha256 } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import { expandVariables } from '../../base/variables.js';
import { ensureTree } from '../../storage/runs/trees.js';
import {
  backendVariables,
  openBackendSandbox,
  prepareBackend,
  withRepositoryPaths,
  type Deployment,
} from './deployment.js';

const LARGEST_SCRIPT_BYTES = 8 * 1024 * 1024;

const scriptHashes = new Map<string, string>();

/**
 * The hash of the script that a command's argument names, or else the argument. Editing an indexer then changes the id.
 */
function contentOf(word: string): string {
  const stats = isAbsolute(word) ? statSync(word, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile() || stats.size > LARGEST_SCRIPT_BYTES) return word;

  const version = `${word} ${stats.size} ${stats.mtimeMs}`;
  const hash = scriptHashes.get(version) ?? sha256(readFileSync(word));
  scriptHashes.set(version, hash);
  return hash;
}

/** Changes with anything that the index is made from. */
function currentIndexId({ backend, snapshot, root }: Deployment): string {
  const { build = [], codeHash, chunking, schemaText, model, mcp, runtime } = backend;
  const argv = withRepositoryPaths(expandVariables(build, { ...process.env, ...backendVariables() }), root);
  return `index-${contentKey([snapshot, argv.map(contentOf), codeHash, chunking, schemaText, model, mcp.env, runtime?.env])}`;
}

/** The tree id of a deployment's index. */
export function indexId(deployment: Deployment): string {
  return deployment.pinnedIndex ?? currentIndexId(deployment);
}

export interface BuildOptions {
  signal?: AbortSignal;
  /** The variables with which the build reaches its model. */
  env?: Record<string, string>;
  /** Throws when an index whose build exited 0 must not be kept. */
  check?: () => Promise<void>;
}

/** The folder of a deployment's index, built from the cleaned snapshot unless the store has it. */
export function ensureIndex(
  deployment: Deployment,
  { signal, env, check }: BuildOptions = {},
): Promise<string> {
  return ensureTree(deployment.storage, indexId(deployment), async (folder) => {
    if (indexId(deployment) !== currentIndexId(deployment)) {
      throw new InputError(
        `backend "${deployment.id}": its build has changed since the run was planned. Undo that, or start a new run.`,
      );
    }

    const sandbox = await openBackendSandbox(deployment, { folder, access: 'write' });

    try {
      const prepared = prepareBackend(deployment, sandbox);
      const command = prepared.command(prepared.build ?? ['true']);
      const { exitCode, stdout, stderr } = await sandbox.run({
        ...command,
        env: { ...command.env, ...env },
        signal,
      });

      signal?.throwIfAborted();
      await check?.();
      if (exitCode === 0) return;

      const output = (stderr || stdout).trim().slice(-2000);
      throw new InputError(
        `backend "${deployment.id}": "build" exited with ${String(exitCode)}. Fix the command.\n${output}`,
      );
    } finally {
      await sandbox.dispose();
    }
  });
}
