import { chmodSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import getPort from 'get-port';
import { isRunning, processesWith, signalProcess } from '../../lib/base/processes.js';
import { connect, localTarget } from '../../worker/connection.js';
import { startDetached } from '../../worker/detach.js';
import { temporalBinary } from '../../worker/temporal-binary.js';
import { until, type Cli } from '../support/cli.js';
import { testProject } from '../support/project.js';
import { BARE, sampleFiles, shellAgent } from '../support/samples.js';
import { atEnd, scratchFolder, writeFiles } from '../support/scratch.js';
import { startTemporalService } from '../support/temporal.js';

const FILES = sampleFiles(1, {
  defaults: { agents: ['script'], reps: 1 },
  arms: { grep: {} },
  agents: { script: shellAgent('echo src/answer.txt') },
});

const stateDirOf = ({ root }: Cli) => join(root, '.assay');
const serverProcesses = (cli: Cli) => processesWith(`ASSAY_SERVER_OF=${stateDirOf(cli)}`);
const freeAddress = async () => `127.0.0.1:${await getPort()}`;

/** Writes the service file as release 0.1.0 did. The project's next server takes the same address. */
async function listService(cli: Cli, address: string, server = 2 ** 30): Promise<void> {
  const ui = `http://${await freeAddress()}`;
  const service = { address, ui, server, worker: 2 ** 30, pids: [server], fingerprint: '', keep: true };
  writeFiles(stateDirOf(cli), { 'service.json': { schema_version: 1, ...service } });
}

async function killServer(cli: Cli, pid = cli.service().server): Promise<void> {
  signalProcess(pid ?? Number.NaN, 'SIGKILL');
  await until(() => serverProcesses(cli).length === 0, 10_000);
}

it("neither serves nor asks another project's server that takes its port", async () => {
  const [first, second] = [testProject(FILES), testProject(FILES)];
  await listService(first, await freeAddress());
  await first.ok('up');
  const before = first.service();
  const byHand = first.spawn(['worker'], { TEMPORAL_ADDRESS: before.address });
  atEnd(() => byHand.kill('SIGKILL'));
  await new Promise((polling) => byHand.stderr.once('data', polling));
  await killServer(first);

  await listService(second, before.address);
  await second.ok('up');
  await second.ok('run', '--run-id', 'theirs', '--yes', ...BARE);
  // A worker that has lost its server tries again at least this often.
  await sleep(10_000);

  const { stdout } = await second.ok(
    'temporal',
    'task-queue',
    'describe',
    '--task-queue',
    'assay',
    '-o',
    'json',
  );
  const pollers = new Set([...stdout.matchAll(/"identity": "(\d+)@/g)].map(([, pid]) => Number(pid)));
  expect(second.service().address).toBe(before.address);
  expect([isRunning(before.worker), byHand.exitCode]).toEqual([true, null]);
  expect([...pollers]).toEqual([second.service().worker]);
  await expect(connect(localTarget(before))).rejects.toThrow('Cannot reach Temporal');

  await first.ok('run', '--run-id', 'mine', '--yes', ...BARE);
  expect(first.rows('mine')).toMatchObject([{ score: 1 }]);
});

it("plans no other project's run on a service that they share", async () => {
  const { address, server } = await startTemporalService(scratchFolder());
  atEnd(() => signalProcess(server, 'SIGKILL'));
  const [first, second] = [testProject(FILES, { TEMPORAL_ADDRESS: address }), testProject(FILES)];
  await first.ok('up');

  const input = JSON.stringify({ repo: second.root, judge: false, baseline: false });
  const execute = ['execute', '-t', 'assay', '--type', 'matrix', '-w', 'theirs', '--input', input];
  const { stdout } = await first.assay('temporal', 'workflow', ...execute);

  expect(stdout).toContain(`serves no other project. Run "assay up" in ${second.root}`);
  expect(second.rows('theirs')).toEqual([]);
});

it('leaves no process when its server or front is killed, or frozen and stopped', async () => {
  const cli = testProject(FILES);
  await listService(cli, await freeAddress());
  await cli.ok('up');
  const { worker } = cli.service();
  await killServer(cli);

  await cli.ok('up');
  expect(cli.service().worker).toBe(worker);
  const { server, front } = cli.service();
  await killServer(
    cli,
    serverProcesses(cli).find((pid) => pid !== server && pid !== front),
  );

  await cli.ok('up');
  const all = [...serverProcesses(cli), ...cli.service().pids];
  for (const pid of serverProcesses(cli)) signalProcess(pid, 'SIGSTOP');
  await cli.ok('down');
  expect(all.filter(isRunning)).toEqual([]);
});

it('replaces a server that release 0.1.0 left open to all', async () => {
  const cli = testProject(FILES);
  const [stateDir, port] = [stateDirOf(cli), await getPort()];
  const binary = await temporalBinary();
  mkdirSync(stateDir);
  const args = [
    'server',
    'start-dev',
    '--headless',
    '--port',
    String(port),
    '-f',
    join(stateDir, 'temporal.db'),
  ];
  const old = startDetached(stateDir, binary, args, { ...cli.env, ASSAY_SERVER_OF: stateDir });
  const address = `127.0.0.1:${port}`;
  await listService(cli, address, old);
  const start = ['workflow', 'start', '--address', address, '-t', 'none', '--type', 'any', '-w', 'earlier'];
  await until(async () => !(await execa(binary, start, { reject: false })).failed);

  const { stdout } = await cli.ok('temporal', 'workflow', 'describe', '--workflow-id', 'earlier');

  expect([isRunning(old), cli.service().address]).toEqual([false, address]);
  expect(stdout).toContain('earlier');
});

it('says that it is not private where namespaces are forbidden, and works all the same', async () => {
  const programs = scratchFolder({ bwrap: '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1' });
  chmodSync(join(programs, 'bwrap'), 0o755);
  symlinkSync(await temporalBinary(), join(programs, 'temporal'));
  const PATH = [programs, dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  const cli = testProject(FILES, { PATH, ASSAY_CACHE_DIR: scratchFolder() });

  const { stderr } = await cli.ok('run', '--run-id', 'open', '--yes', ...BARE);
  expect(stderr).toMatch(/server is not private here: this host forbids user namespaces.*Another account/);
  expect(cli.rows('open')).toMatchObject([{ score: 1 }]);

  // Here nothing ends the server with its front, so the next command must.
  const { front, server } = cli.service();
  signalProcess(front ?? Number.NaN, 'SIGKILL');
  await cli.ok('temporal', 'workflow', 'describe', '--workflow-id', 'open');
  await cli.ok('down');
  expect([isRunning(server ?? Number.NaN), serverProcesses(cli)]).toEqual([false, []]);
  expect(existsSync(join(stateDirOf(cli), 'service.json'))).toBe(false);
});
