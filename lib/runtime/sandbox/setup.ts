import { copyFolder } from '../../base/folders.js';
import { NEUTRAL_GIT } from '../../base/git.js';
import { contentKey } from '../../base/hash.js';
import { InputError } from '../../base/input-error.js';
import type { Isolation } from '../../domain/sandbox.js';
import type { Storage } from '../../storage/runs/run-store.js';
import { ensureTree, treeFolder } from '../../storage/runs/trees.js';
import { withSandbox } from './sandbox.js';

const SETUP_TIMEOUT_MS = 30 * 60_000;

/** The variables that say how to reach package registries. API keys are not among them. */
const NETWORK_SETTINGS =
  /^(https?_proxy|no_proxy|node_extra_ca_certs|ssl_cert_file|npm_config_registry|pip_index_url)$/i;

/** Adds the set-up's output to the snapshot's single commit, so that it is not mistaken for the agent's work. */
const AMEND = 'git add --all && git -c gc.auto=0 commit --quiet --amend --allow-empty --no-edit --no-verify';

/** Runs `sandbox.setup` once in a snapshot, with the network and no API keys, and gives the new snapshot's id. */
export async function withSetup(
  storage: Storage,
  snapshot: string,
  script: string,
  isolation: Isolation,
): Promise<string> {
  const id = `snapshot-${contentKey([snapshot, script])}`;
  const settings = Object.entries(process.env).filter(([name]) => NETWORK_SETTINGS.test(name));
  const env = { ...Object.fromEntries(settings), ...NEUTRAL_GIT, CI: 'true' };
  const mounts = [process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE].filter(
    (path) => path !== undefined,
  );

  await ensureTree(storage, id, async (folder) => {
    const options = { isolation, snapshot: await treeFolder(storage, snapshot), keepChanges: true, mounts };

    await withSandbox({ ...options, network: 'host' }, async (sandbox) => {
      for (const step of [script, AMEND]) {
        const result = await sandbox.run({
          argv: ['sh', '-c', step],
          env,
          signal: AbortSignal.timeout(SETUP_TIMEOUT_MS),
        });
        if (result.exitCode === 0) continue;

        const ending =
          result.exitCode === null ? 'ran for over 30 minutes' : `exited with ${result.exitCode}`;
        const output = (result.stderr || result.stdout).trim().slice(-2000);
        throw new InputError(`sandbox.setup: "${step}" ${ending}. Fix the command.\n${output}`);
      }
      await copyFolder(sandbox.outside.workspace, folder);
    });
  });
  return id;
}
