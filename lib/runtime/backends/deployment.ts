import { dirname, resolve } from 'node:path';
import { homeOf } from '../../base/home.js';
import { packagePath } from '../../base/package-paths.js';
import { isFile } from '../../base/paths.js';
import { expandVariables } from '../../base/variables.js';
import type { Backend, SystemConfig } from '../../domain/config.js';
import type { Isolation, HostSandbox, SandboxCommand, HostSandboxOptions } from '../../domain/sandbox.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { treeFolder } from '../../storage/runs/trees.js';
import { openHostSandbox } from '../sandbox/sandbox.js';

/** One backend, set up for one snapshot: everything that is needed to index it and start it. */
export interface Deployment {
  id: string;
  backend: Backend;
  snapshot: string;
  /** The index that the plan pinned, which later edits to the build do not change. */
  pinnedIndex?: string;
  storage: Storage;
  /** The user's repository, which relative paths in the backend's commands start from. */
  root: string;
  isolation: Isolation;
  /** Host paths that the backend must not see, because they hold the answer key. */
  hidden: string[];
}

/** What a backend inherits from the host. Anything else, such as a key, it must ask for in `mcp.env`. */
const INHERITED =
  /^(https?_proxy|no_proxy|node_extra_ca_certs|ssl_cert_(file|dir)|docker_\w+|xdg_\w+|user)$/i;

/** The variables that Assay gives a backend, which its configuration may also refer to. */
export function backendVariables(values: { subject?: string; index?: string; port?: number } = {}) {
  return {
    ASSAY_PROGRAMS: packagePath('dist', 'programs'),
    ASSAY_SUBJECT_DIR: values.subject ?? '',
    ASSAY_INDEX_DIR: values.index ?? '',
    ASSAY_PORT: String(values.port ?? ''),
  };
}

/** The variables that give a system under test its chunking and schema. */
export function systemVariables({ chunking, schemaText }: SystemConfig): Record<string, string> {
  return {
    ...(chunking && { ASSAY_CHUNKING: JSON.stringify(chunking) }),
    ...(schemaText && { ASSAY_SCHEMA: schemaText }),
  };
}

/**
 * A backend is the user's own program, so its sandbox shows the whole host. The repository is
 * read-only, and the answer key is hidden.
 */
export async function openBackendSandbox(
  deployment: Deployment,
  index: HostSandboxOptions['index'],
): Promise<HostSandbox> {
  return openHostSandbox({
    isolation: deployment.isolation,
    snapshot: await treeFolder(deployment.storage, deployment.snapshot),
    index,
    network: 'host',
    wholeHost: true,
    mounts: [deployment.root],
    hide: deployment.hidden,
  });
}

/** Makes each argument that names a repository file absolute, because commands start in a copy of the subject. */
export function withRepositoryPaths(argv: string[], root: string): string[] {
  return argv.map((word) => (/[/.]/.test(word) && isFile(resolve(root, word)) ? resolve(root, word) : word));
}

/** A backend's configuration with its variables expanded, and a function that builds its commands for `sandbox`. */
export function prepareBackend(deployment: Deployment, sandbox: HostSandbox, port?: number) {
  const variables = backendVariables({ subject: sandbox.inside.workspace, index: sandbox.indexDir, port });
  const { mcp, build, start, stop, runtime } = deployment.backend;
  const expanded = expandVariables(
    { mcp, build, start, stop, env: runtime?.env },
    { ...process.env, ...variables },
  );

  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    HOME: homeOf(process.env),
    ...expanded.env,
    ...expanded.mcp.env,
    ...variables,
    ...systemVariables(deployment.backend),
  };
  const path = [dirname(process.execPath), process.env.PATH ?? ''];
  const command = (argv: string[]): SandboxCommand => ({
    argv: withRepositoryPaths(argv, deployment.root),
    env,
    path,
  });

  return { ...expanded, command };
}
