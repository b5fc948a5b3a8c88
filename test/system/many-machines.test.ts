import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { LARGE_RUN_CELLS } from '../../lib/domain/matrix.js';
import { sumUsd } from '../../lib/domain/money.js';
import { until, type Cli, type CliResult } from '../support/cli.js';
import { Cluster, type Machine } from '../support/cluster.js';
import { testProject, testProvider } from '../support/project.js';
import type { Script, ScriptedProvider } from '../support/provider.js';
import { BUCKET } from '../support/s3.js';
import {
  BARE,
  callingAgent,
  KEY,
  KEY_ENV,
  PRICE,
  sampleFiles,
  scriptedModel,
  widgetOf,
} from '../support/samples.js';
import { scratchFolder } from '../support/scratch.js';
import { latch, RIGHT } from '../support/scripted-run.js';

/** Enough for the quick steps to be local activities, which a killed worker takes with it. */
const ITEMS = LARGE_RUN_CELLS + 1;
const SLOTS = 2;
const TIMEOUT_MS = 240_000;

let script: Script;
let provider: ScriptedProvider;
let cluster: Cluster;
let cli: Cli;

beforeEach(async () => {
  provider = await testProvider((request) => script(request), { price: PRICE, key: KEY });
  cluster = await Cluster.start(scratchFolder(), [provider.port]);

  const config = {
    store: `s3://${BUCKET}/team`,
    defaults: { agents: ['caller'], models: ['scripted'], reps: 1, concurrency: 3 * SLOTS },
    arms: { bm25: { backend: 'bm25', allowedTools: ['Read', 'Glob', 'Grep', '$backendTools'] } },
    agents: { caller: callingAgent() },
    ...scriptedModel(provider),
  };
  cli = testProject(sampleFiles(ITEMS, config), { ...KEY_ENV, ...cluster.env });
});

afterEach(() => cluster.stop());

async function addMachines(count: number): Promise<Machine[]> {
  const machines = [];
  while (machines.length < count) machines.push(await cluster.addMachine(cli, SLOTS));
  return machines;
}

/** Waits for something that must happen before a command ends. */
async function during(command: Promise<CliResult>, hasHappened: () => boolean): Promise<void> {
  let ended: CliResult | undefined;
  void command.then((result) => (ended = result));

  await until(() => hasHappened() || ended, TIMEOUT_MS / 2);
  expect(ended).toBeUndefined();
}

const ledgerUsd = (run: string) => sumUsd(cli.spend(run).map(({ costUsd }) => costUsd));

test(
  'three workers with no checkout finish a run under its cap, though one is killed midway',
  async () => {
    const machines = await addMachines(3);
    // The first block runs alone. The next calls are held until every slot of every worker has one.
    const killed = latch();
    script = ({ index }) => (index === 0 ? RIGHT : killed.opened.then(() => RIGHT));

    const halting = cli.assay('run', '--run-id', 'team', '--budget', '0.034', '--allow-partial', ...BARE);
    await during(halting, () => provider.requests.length === 1 + 3 * SLOTS && cli.rows('team').length === 1);
    await machines[0]?.kill();
    killed.open();

    expect(await halting).toMatchObject({ exitCode: 2 });
    expect(provider.bill.usd).toBeLessThanOrEqual(ledgerUsd('team'));
    expect(ledgerUsd('team')).toBeLessThanOrEqual(0.034);

    await cli.ok('resume', 'team', '--budget', '1');
    const rows = cli.rows('team');
    const interrupted = rows.flatMap(({ attempts }) =>
      attempts.filter(({ outcome }) => outcome === 'interrupted'),
    );

    expect(rows.map(({ score }) => score)).toEqual(Array(ITEMS).fill(1));
    expect(new Set(provider.requests.map(widgetOf)).size).toBe(ITEMS);
    expect([interrupted.length, provider.requests.length]).toEqual([SLOTS, ITEMS + SLOTS]);
    expect(cli.spend('team').filter(({ estimated }) => estimated)).toHaveLength(SLOTS);

    expect(readdirSync(cli.runFile('team'))).toEqual(
      expect.arrayContaining(['report.html', 'record.json', 'run.json']),
    );
    expect(existsSync(join(cli.root, '.assay', 'service.json'))).toBe(false);
    expect(machines.map(({ folder }) => existsSync(join(folder, '.assay', 'trees')))).toEqual([
      true,
      true,
      true,
    ]);
  },
  TIMEOUT_MS,
);

test(
  'a worker that is sent SIGTERM finishes its attempts before it exits',
  async () => {
    const machines = await addMachines(2);
    // An earlier run gives a projection, without which the first block would run alone.
    script = () => RIGHT;
    await cli.ok('run', '--run-id', 'earlier', '--limit', '1', '--yes', ...BARE);

    const before = provider.requests.length;
    const signalled = latch();
    script = () => signalled.opened.then(() => RIGHT);

    const running = cli.assay('run', '--run-id', 'drain', '--limit', String(2 * SLOTS), '--yes', ...BARE);
    await during(running, () => provider.requests.length === before + 2 * SLOTS);
    const drained = machines[1]?.drain();
    await sleep(1000);
    signalled.open();

    expect([await drained, (await running).exitCode]).toEqual([0, 0]);
    expect(provider.requests).toHaveLength(before + 2 * SLOTS);
  },
  TIMEOUT_MS,
);

test(
  'a call that ends while the store is down is kept, and not paid for again',
  async () => {
    await addMachines(1);
    const before = provider.requests.length;
    const stopped = latch();
    script = () => stopped.opened.then(() => RIGHT);

    const running = cli.assay('run', '--run-id', 'outage', '--limit', '1', '--yes', ...BARE);
    await during(running, () => provider.requests.length > before);
    await cluster.s3.stop();
    stopped.open();
    await sleep(5000);
    await cluster.s3.start();

    expect(await running).toMatchObject({ exitCode: 0 });
    expect(cli.rows('outage')).toMatchObject([{ score: 1, in_tokens: RIGHT.usage.input }]);
    expect(provider.requests).toHaveLength(before + 1);
  },
  TIMEOUT_MS,
);
