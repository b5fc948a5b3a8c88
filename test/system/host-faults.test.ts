import { cpSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import { signalProcess } from '../../lib/base/processes.js';
import { PaidAgents, Pause, SmallDisk } from '../support/faulty-host.js';
import { scratchFolder } from '../support/scratch.js';

const SOLVE = 'echo true > work.sh';
const ANSWER = 'echo src/answer.txt';
const RIGHT_ONCE = { outcome: 'ok', score: 1, paid: 1 };
const RIGHT_AGAIN = { outcome: 'ok', score: 1, paid: 2 };

const [pause, later] = [new Pause(), new Pause()];
let disk: SmallDisk;
let agents: PaidAgents;

beforeAll(async () => {
  disk = new SmallDisk();
  const scripts = {
    'loses-edit': `${pause.command(2)}; echo true > new && mv new work.sh; ${later.command(3)}; echo Done.`,
    'loses-answer': `${pause.command()}; ${ANSWER} > $TMPDIR/a; cat $TMPDIR/a`,
    'patch-waits': `${SOLVE}; ${pause.command()}; echo Done.`,
    'check-writes': `echo '${pause.command()}; echo x > result' > work.sh`,
    'check-frozen': `echo '${pause.command()}' > work.sh`,
    'child-killed': `${pause.command()} && ${SOLVE}; echo Done.`,
    'is-frozen': `${pause.command()}; ${ANSWER}`,
    'fills-disk': 'cat /dev/zero > $TMPDIR/all; exit 1',
    'check-fills': `echo 'cat /dev/zero > all' > work.sh`,
    'kills-itself': 'kill -9 $$',
  };
  agents = await PaidAgents.create(scripts, { TMPDIR: disk.folder }, 8000);
});

afterEach(() => disk.free());

describe('a full temporary folder', () => {
  test('voids work that lost an edit to it, though the agent said it was done', async () => {
    const running = agents.run('loses-edit');
    await pause.reached();
    disk.fill();
    await later.reached();
    await sleep(300);
    disk.free();

    expect((await running).exitCode).toBe(1);
    expect(agents.result('loses-edit')).toMatchObject({
      score: null,
      error: expect.stringContaining('was full'),
    });
    expect(await agents.resumed('loses-edit')).toMatchObject(RIGHT_AGAIN);
  });

  test('voids an attempt that it left with no answer', async () => {
    const running = agents.run('loses-answer', 'question');
    await pause.reached();
    disk.fill();
    await running;
    disk.free();

    expect(agents.result('loses-answer')).toMatchObject({ outcome: 'host_stalled' });
    expect(await agents.resumed('loses-answer')).toMatchObject(RIGHT_AGAIN);
  });

  test('only delays the patch of a finished agent, even when the worker is killed meanwhile', async () => {
    const running = agents.cli.spawn(agents.args('patch-waits'));
    await pause.reached();
    disk.fill();
    await pause.passed();
    await sleep(1500);
    running.kill('SIGKILL');
    signalProcess(agents.cli.service().worker, 'SIGKILL');
    disk.free();

    expect(await agents.resumed('patch-waits')).toMatchObject(RIGHT_ONCE);
  });

  test('during a check is cured by grading again', async () => {
    const running = agents.run('check-writes');
    await pause.reached();
    disk.fill();
    await running;
    disk.free();

    expect(agents.result('check-writes')).toMatchObject({ outcome: 'grader_error', score: null });
    expect(await agents.resumed('check-writes')).toMatchObject(RIGHT_ONCE);
  });
});

test('a store that fills as the agent finishes loses nothing, though the worker ends', async () => {
  const own = await PaidAgents.create({ unstored: `${pause.command()}; ${ANSWER}` });
  const store = new SmallDisk(join(own.cli.root, '.assay', 'runs'));
  const running = own.run('unstored', 'question');
  await pause.reached();
  store.fill();
  await running;
  await own.cli.ok('down');
  store.free();

  expect(await own.resumed('unstored')).toMatchObject(RIGHT_ONCE);
});

describe('a signal from outside', () => {
  test('that freezes the worker and the check does not fail the work', async () => {
    const running = agents.run('check-frozen');
    const frozen = [await pause.reached(), agents.cli.service().worker];
    for (const pid of frozen) signalProcess(pid, 'SIGSTOP');
    await sleep(4500);
    for (const pid of frozen) signalProcess(pid, 'SIGCONT');
    await running;

    expect(agents.result('check-frozen')).toMatchObject(RIGHT_ONCE);
  });

  test("that kills the agent's child voids the work that is then missing", async () => {
    const running = agents.run('child-killed');
    await pause.signal('SIGKILL');
    await running;

    expect(agents.result('child-killed')).toMatchObject({ outcome: 'spawn_error', score: null });
    expect(await agents.resumed('child-killed')).toMatchObject(RIGHT_AGAIN);
  });

  test('that suspends the agent until its time limit is no timeout', async () => {
    const running = agents.run('is-frozen', 'question');
    await pause.signal('SIGSTOP');
    await running;

    expect(agents.result('is-frozen')).toMatchObject({ outcome: 'host_stalled' });
    expect(await agents.resumed('is-frozen')).toMatchObject(RIGHT_AGAIN);
  });
});

test('cells that start while dist/ is gone are void and unpaid, and a resume answers them', async () => {
  const own = await PaidAgents.create({ rebuilt: `${pause.command()}; ${ANSWER}` });
  const install = scratchFolder();
  for (const name of ['dist', 'config', 'package.json'])
    cpSync(packagePath(name), join(install, name), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(install, 'node_modules'));
  const options = { cwd: own.cli.root, env: own.cli.env, extendEnv: false, reject: false };
  const assay = (...args: string[]) =>
    execa(process.execPath, [join(install, 'dist/client/main.js'), ...args], options);

  const running = assay(...own.args('rebuilt', 'question'), '--reps', '2', '--concurrency', '1');
  await pause.reached();
  renameSync(join(install, 'dist/programs'), join(install, 'away'));
  await running;
  renameSync(join(install, 'away'), join(install, 'dist/programs'));

  expect(
    own.cli
      .rows('rebuilt')
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(['host_stalled', 'ok']);
  await assay('resume', 'rebuilt');
  expect([own.cli.rows('rebuilt').map(({ score }) => score), own.result('rebuilt').paid]).toEqual([
    [1, 1],
    2,
  ]);
});

describe("an agent's own fault is its own", () => {
  test('when it fills the disk', async () => {
    await agents.run('fills-disk', 'question');
    expect(agents.result('fills-disk')).toMatchObject({ outcome: 'no_result' });
  });

  test('when its code fills the disk in the check', async () => {
    await agents.run('check-fills');
    expect(agents.result('check-fills')).toMatchObject({ outcome: 'ok', score: 0 });
  });

  test('when it is killed at the same point three times in a row', async () => {
    await agents.run('kills-itself', 'question');
    expect(await agents.resumed('kills-itself')).toMatchObject({ outcome: 'spawn_error' });
    expect(await agents.resumed('kills-itself')).toMatchObject({ outcome: 'no_result', paid: 3 });
  });
});
