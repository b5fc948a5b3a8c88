import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { PaidAgents, SmallDisk } from '../support/faulty-host.js';

const SOLVE = 'echo true > work.sh';
const RIGHT_ONCE = { outcome: 'ok', score: 1, paid: 1 };

let agents: PaidAgents;
beforeAll(async () => {
  agents = await PaidAgents.create({
    'leaves-log': `${SOLVE}; truncate -s 420M debug.log`,
    'below-limit': `${SOLVE}; for n in 1 2 3 4 5 6 7 8; do head -c 3000000 /dev/urandom | base64 > data$n; done`,
    'prints-log': `${SOLVE}; yes 'a line of the log' | head -c 200M`,
    'fills-memory': [
      'for folder in / /dev/shm; do head -c 200M /dev/zero > $folder/big && exit 1; done',
      'head -c 200M /dev/zero > big && ! echo x > /dev/big && echo src/answer.txt',
    ].join('\n'),
  });
});

test('an agent that solves its task and leaves a 420 MB log is paid once, and graded without the log', async () => {
  await agents.run('leaves-log');
  const notes = ['A patch holds up to 32 MB of changes, so this one lacks debug.log.'];
  expect(agents.result('leaves-log')).toMatchObject({ ...RIGHT_ONCE, notes });
});

test('a patch just below the limit is kept whole in under 2 GB, and shown whole only on request', async () => {
  await agents.run('below-limit');
  expect(agents.result('below-limit')).toMatchObject({ ...RIGHT_ONCE, notes: [] });

  const status = readFileSync(`/proc/${agents.cli.service().worker}/status`, 'utf8');
  expect(Number(/VmHWM:\s+(\d+)/.exec(status)?.[1])).toBeLessThan(2 * 1024 ** 2);

  const { stdout } = await agents.cli.ok('show', 'below-limit', 'work');
  expect(stdout.length).toBeLessThan(250_000);
  expect(stdout).toMatch(/--full[^]*\+true/);
  expect((await agents.cli.ok('show', 'below-limit', 'work', '--full')).stdout.length).toBeGreaterThan(
    32_000_000,
  );
});

test('an agent that solves its task and prints a huge log passes', async () => {
  await agents.run('prints-log');
  expect(agents.result('prints-log')).toMatchObject(RIGHT_ONCE);
});

test('an agent that solves its task and fills the disk with a log still has its patch taken', async () => {
  const own = await PaidAgents.create(
    { floods: `${SOLVE}; cat /dev/zero > debug.log; echo Done.` },
    { TMPDIR: new SmallDisk().folder },
  );
  await own.run('floods');
  expect(own.result('floods')).toMatchObject({
    ...RIGHT_ONCE,
    notes: [expect.stringContaining('debug.log')],
  });
});

test("a question's agent can write much to its workspace, and little to memory", async () => {
  await agents.run('fills-memory', 'question');
  expect(agents.result('fills-memory')).toMatchObject(RIGHT_ONCE);
});
