import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, it } from '@jest/globals';
import { isRunning, signalProcess } from '../../lib/base/processes.js';
import { serversOf } from '../../worker/embedded-server.js';
import { endProcesses } from '../../worker/service.js';
import { until } from '../support/cli.js';
import { atEnd, scratchFolder } from '../support/scratch.js';
import { latch, RIGHT, ScriptedRun } from '../support/scripted-run.js';
import { startTemporalService } from '../support/temporal.js';

let run: ScriptedRun;

beforeEach(async () => {
  run = await ScriptedRun.create(4);
});

it('joins the agent of a worker that missed its heartbeats, and starts no second one', async () => {
  const held = latch();
  run.use(() => held.opened.then(() => RIGHT));
  await run.cli.ok(...run.args('frozen', '--limit', '1', '--detach'));
  await until(() => run.asked.length === 1);

  const { worker } = run.cli.service();
  signalProcess(worker, 'SIGSTOP');
  await sleep(10_000);
  signalProcess(worker, 'SIGCONT');
  await sleep(2000);
  held.open();
  await run.cli.ok('resume', 'frozen');

  const { stdout } = await run.cli.ok(
    'temporal',
    'workflow',
    'show',
    '--workflow-id',
    'frozen/Q1~grep~caller~scripted~1',
    '--output',
    'json',
  );
  expect(stdout).toContain('TIMEOUT_TYPE_HEARTBEAT');
  expect([run.asked, run.outcomes('frozen')]).toEqual([[1], { Q1: 'ok' }]);
});

it('ends a server that a killed command never recorded, before it starts another', async () => {
  const stateDir = join(run.cli.root, '.assay');
  await run.cli.ok('up');
  const { worker } = run.cli.service();
  const unrecorded = serversOf(stateDir);
  signalProcess(worker, 'SIGKILL');
  rmSync(join(stateDir, 'service.json'));

  await run.cli.ok('up');
  expect(unrecorded.filter(isRunning)).toEqual([]);
  expect(serversOf(stateDir)).toContain(run.cli.service().server);
  expect(serversOf(stateDir)).toHaveLength(unrecorded.length);
});

it('goes on when its terminal is closed, and ends by itself once idle', async () => {
  run.use(() => ({ ...RIGHT, delayMs: 500 }));
  const command = run.cli.spawn(run.args('orphan', '--concurrency', '1'), { ASSAY_IDLE_SECONDS: '3' });
  await until(() => run.asked.length === 1);
  const { pids } = run.cli.service();
  command.kill('SIGHUP');

  await until(() => !pids.some(isRunning));
  expect(run.cli.rows('orphan')).toHaveLength(4);
  expect(existsSync(join(run.cli.root, '.assay', 'service.json'))).toBe(false);
});

it('works for the service that TEMPORAL_ADDRESS names, and says so when that is down', async () => {
  const folder = scratchFolder();
  const { address, server } = await startTemporalService(folder);
  const stopServer = () => endProcesses(folder, [server], 'SIGKILL');
  atEnd(stopServer);

  expect(
    (await run.cli.spawn(run.args('guest', '--limit', '1'), { TEMPORAL_ADDRESS: address })).exitCode,
  ).toBe(0);
  expect(run.cli.service()).toMatchObject({ address, server: null });

  await stopServer();
  const { exitCode, stderr } = await run.cli.spawn(['resume'], { TEMPORAL_ADDRESS: address });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`Cannot reach Temporal at ${address}`)]);
});
