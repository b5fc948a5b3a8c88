import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PaidAgents, SmallDisk } from '../support/faulty-host.js';

const SCRIPTS = { solves: 'echo true > work.sh; echo Done.' };

async function expectToldThenRun(agents: PaidAgents, disk: SmallDisk, place: string) {
  disk.fill();
  const { exitCode, stderr } = await agents.run('solves');
  disk.free();

  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/is full[^]*Free some space/);
  expect(stderr).toContain(place);
  expect(stderr).not.toContain('Command failed');

  await agents.run('solves');
  expect(agents.result('solves')).toMatchObject({ outcome: 'ok', score: 1, paid: 1 });
}

test('a run that starts with a full temporary folder says so, and works once there is room', async () => {
  const disk = new SmallDisk();
  await expectToldThenRun(await PaidAgents.create(SCRIPTS, { TMPDIR: disk.folder }), disk, disk.folder);
});

test('a run that starts with a full .assay says so, and works once there is room', async () => {
  const agents = await PaidAgents.create(SCRIPTS);
  await expectToldThenRun(agents, new SmallDisk(join(agents.cli.root, '.assay')), '.assay');
});
