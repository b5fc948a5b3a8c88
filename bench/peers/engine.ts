import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import { startDockerService } from '../../test/peers/harbor.js';
import type { Peer } from '../../test/peers/places.js';
import type { Figure } from '../figure.js';

function install(...args: string[]) {
  return execa(process.execPath, ['scripts/run-typescript.js', ...args], {
    cwd: packagePath(),
    stderr: 'inherit',
  });
}

/** Installs the peers, and gives `measure` the variables under which every tool's `docker` uses one engine. */
export async function* withPeers(
  peers: Peer[],
  measure: (engine: Record<string, string>) => AsyncGenerator<Figure>,
): AsyncGenerator<Figure> {
  await Promise.all([install('test/peers/install.ts', ...peers), install('test/containers/install.ts')]);
  const folder = mkdtempSync(join(tmpdir(), 'assay-bench-'));
  const service = await startDockerService(folder);

  try {
    yield* measure(service.env);
  } finally {
    await service.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
