import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { execa } from 'execa';
import { engineNames } from '../../lib/domain/environment.js';
import type { Image } from '../../lib/domain/sandbox.js';
import { withSandbox } from '../../lib/runtime/sandbox/sandbox.js';
import { until } from '../support/cli.js';
import { podman, testImage } from '../support/engine.js';
import { ENGINE_ENV } from '../support/isolation.js';
import { everyConfiningSandbox, everySandbox, sh } from '../support/sandbox-suite.js';
import { atEnd, scratchFolder } from '../support/scratch.js';

/** The `docker` client is given Podman's service as its daemon. */
beforeAll(async () => {
  const socket = join(scratchFolder(), 'engine.sock');
  const service = execa('podman', ['system', 'service', '--time=0', `unix://${socket}`], {
    env: ENGINE_ENV,
    reject: false,
  });
  atEnd(() => service.kill() && service);

  Object.assign(process.env, {
    DOCKER_HOST: `unix://${socket}`,
    DOCKER_CONFIG: scratchFolder({ 'config.json': {} }),
  });
  await until(() => existsSync(socket));
});

describe.each(engineNames)('a container of %s', (engine) => {
  let image: Image;
  const confinement = () => ({ isolation: 'container' as const, image });
  const empty = () => ({ ...confinement(), snapshot: null, network: 'none' as const });

  beforeAll(async () => {
    image = await testImage(engine);
  });

  everySandbox(confinement);
  // Podman's service, unlike Docker's own, splits a mount's path at its commas.
  everyConfiningSandbox(confinement, engine === 'docker' ? 'a b:c' : undefined);

  it('has a root that lasts from one command to the next, and that no other sees or outlives it', async () => {
    let id = '';

    await withSandbox(empty(), async (sandbox) => {
      id = (await sandbox.run(sh('echo mine > /usr/bin/added; pkill node; cat /etc/hostname'))).stdout.trim();
      expect((await sandbox.run(sh('cat /usr/bin/added'))).stdout).toBe('mine\n');
      expect((await withSandbox(empty(), (other) => other.run(sh('ls /usr/bin/added')))).exitCode).toBe(2);
      expect(await podman('ps', '--all', '--quiet')).toContain(id);
    });

    expect(await podman('ps', '--all', '--quiet')).not.toContain(id);
  });

  it('counts what is written to its root against the limit on disk', async () => {
    const result = await withSandbox({ ...empty(), limits: { diskMb: 30 } }, (sandbox) =>
      sandbox.run(sh('head -c 60000000 /dev/urandom > /opt/big; sleep 60')),
    );
    expect(result.overLimit).toBe('30 MB of disk');
  });

  it('is removed by force when a command has frozen its keeper', async () => {
    const stop = new AbortController();
    const script = 'kill -STOP $PPID; sleep 600';
    setTimeout(() => stop.abort(), 3000);

    await withSandbox(empty(), async (sandbox) => {
      const id = (await sandbox.run(sh('cat /etc/hostname'))).stdout.trim();
      expect((await sandbox.run({ ...sh(script), signal: stop.signal })).exitCode).toBeNull();
      await until(async () => !(await podman('ps', '--all', '--quiet')).includes(id));
    });
  });

  it('says so when its image is gone', async () => {
    const gone = { ...empty(), image: { ...image, id: '0'.repeat(64) } };
    await expect(withSandbox(gone, () => Promise.resolve())).rejects.toThrow(
      `${engine} could not start a container of localhost/assay-test-base`,
    );
  });
});
