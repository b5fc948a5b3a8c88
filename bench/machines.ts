import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Cli } from '../test/support/cli.js';
import { Cluster } from '../test/support/cluster.js';
import { BUCKET } from '../test/support/s3.js';
import { BARE, sampleFiles, shellAgent } from '../test/support/samples.js';
import { ratioOf, repeat, secondsFor, type Figure } from './figure.js';
import { withProject } from './project.js';

const CELLS = 96;
const SLOTS = 4;

const FILES = sampleFiles(CELLS, {
  store: `s3://${BUCKET}/bench`,
  defaults: { agents: ['sleeper'], reps: 1 },
  arms: { grep: {} },
  agents: { sleeper: shellAgent('sleep 10; echo src/answer.txt') },
});

async function timeOneThenThree(cli: Cli): Promise<readonly [number, number]> {
  const folder = join(cli.root, '..', 'cluster');
  await mkdir(folder);
  const cluster = await Cluster.start(folder);
  Object.assign(cli.env, cluster.env);

  let machines = 0;
  async function timeWith(count: number): Promise<number> {
    for (; machines < count; machines++) await cluster.addMachine(cli, SLOTS);

    const flags = ['--run-id', `on-${count}`, '--concurrency', String(count * SLOTS), ...BARE];
    return secondsFor(() => cli.ok('run', ...flags));
  }

  try {
    return [await timeWith(1), await timeWith(3)];
  } finally {
    await cluster.stop();
  }
}

/** Times the same run of sleeping agents on one worker and on three, over real Temporal and S3 servers. */
export async function measureMachines(samples: number): Promise<Figure[]> {
  const pairs = await repeat(samples, () => withProject(FILES, timeOneThenThree));
  return [ratioOf(`${CELLS} ten-second cells on one worker, over three`, pairs, { atLeast: 2.7 })];
}
