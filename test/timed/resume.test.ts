import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { signalProcess } from '../../lib/base/processes.js';
import { until } from '../support/cli.js';
import { RIGHT, ScriptedRun } from '../support/scripted-run.js';

let run: ScriptedRun;

beforeAll(async () => {
  run = await ScriptedRun.create(4);
});

/** Lets one more cell finish, and kills everything while the next is in its model call. Gives the wait for the first call. */
async function runAndKill(args: string[]): Promise<number> {
  run.use(() => (run.asked.length === 1 ? RIGHT : { ...RIGHT, delayMs: 60_000 }));
  const started = Date.now();
  const command = run.cli.spawn(args);
  await until(() => run.asked.length > 0);
  const waitedMs = Date.now() - started;

  await until(() => run.asked.length === 2);
  command.kill('SIGKILL');
  for (const pid of run.cli.service().pids) signalProcess(pid, 'SIGKILL');
  await command;
  await until(() => run.agentProcesses().length === 0, 3000);
  return waitedMs;
}

it("resumes after two kills, with and without Temporal's state, and pays for no finished cell twice", async () => {
  const billBefore = run.provider.bill.usd;
  await runAndKill(run.args('killed', '--concurrency', '1'));
  expect(await run.cli.json('status', 'killed')).toMatchObject({
    status: 'interrupted',
    workerPolling: false,
    done: 1,
  });

  expect(await runAndKill(['resume', 'killed'])).toBeLessThan(15_000);

  const stateDir = join(run.cli.root, '.assay');
  for (const name of readdirSync(stateDir).filter((each) => each.startsWith('temporal.db')))
    rmSync(join(stateDir, name));
  run.use(() => RIGHT);
  await run.cli.ok('resume', 'killed');

  const attempts = run.cli.rows('killed').flatMap((row) => row.attempts.map(({ outcome }) => outcome));
  expect(run.asked).toHaveLength(2);
  expect(attempts.sort()).toEqual(['interrupted', 'interrupted', 'ok', 'ok', 'ok', 'ok']);
  expect(run.ledgerUsd('killed')).toBeGreaterThanOrEqual(run.provider.bill.usd - billBefore);
});
