/** Runs matrices under random faults against providers that keep their own bills, and checks the promises. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { sum, sumBy } from 'es-toolkit';
import type { Cli } from '../test/support/cli.js';
import { BARE } from '../test/support/samples.js';
import { SmallDisk } from './chaos/disks.js';
import { Targets } from './chaos/faults.js';
import { ChaosModel } from './chaos/model.js';
import { chaosFiles, QUESTIONS, TASKS } from './chaos/project.js';
import { Round, type Lane } from './chaos/round.js';
import { uniform } from './made-up-run.js';
import { withProject } from './project.js';

const LONGEST_PAUSE_MS = 4000;
const LONGEST_TURN_MS = 20_000;
const FULL_MS = { least: 500, spread: 3500 };

const { values } = parseArgs({
  options: {
    faults: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
  },
});
const random = uniform(Number(values.seed));
const mark = randomUUID();
const rounds: Round[] = [];
const secondRuns: Promise<unknown>[] = [];
const counts = new Map<string, number>();
const faultsSoFar = () => sum([...counts.values()]);

const [asked, tasked, other] = await Promise.all([
  ChaosModel.start('asked'),
  ChaosModel.start('tasked'),
  ChaosModel.start('other'),
]);
const models = [asked, tasked, other];
const lanes: Lane[] = [
  {
    model: asked,
    flags: ['--set', 'sample', '--agents', 'caller', '--concurrency', '4', '--allow-partial'],
    cells: QUESTIONS,
    capStepUsd: 0.07,
  },
  {
    model: tasked,
    flags: ['--tier', 'quick', '--agents', 'writer', '--concurrency', '2', '--no-judge'],
    cells: TASKS,
    capStepUsd: 5,
  },
];

/** Starts a short run from a third terminal, by turns with another key and with none. */
function startSecondRun(cli: Cli): boolean {
  const hasKey = secondRuns.length % 2 === 0;
  const agent = hasKey ? ['--agents', 'caller', '--models', other.name] : ['--agents', 'keyless'];
  const args = ['run', '--run-id', `second-${secondRuns.length}`, '--set', 'sample', '--only', 'Q2', '--yes'];

  secondRuns.push(cli.spawn([...args, ...agent, ...BARE], hasKey ? { SCRIPTED_KEY: other.key } : {}));
  return true;
}

/** Deals the kinds of fault like a shuffled pack, so that even a short script has some of each. */
async function injectFaults(faults: Record<string, () => boolean | Promise<boolean>>): Promise<void> {
  const kinds = Object.entries(faults).filter(([name]) => name.includes(values.only));
  if (kinds.length === 0)
    throw new Error(`--only must be part of one of: ${Object.keys(faults).join(', ')}.`);

  while (faultsSoFar() < Number(values.faults)) {
    const pack = kinds.map(([name, inject]) => ({ name, inject, place: random() }));

    for (const { name, inject } of pack.sort((a, b) => a.place - b.place)) {
      await sleep(random() * LONGEST_PAUSE_MS);

      let hasHit = await inject();
      const deadline = Date.now() + LONGEST_TURN_MS;
      while (!hasHit && Date.now() < deadline) {
        await sleep(100);
        hasHit = await inject();
      }
      if (hasHit) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
}

async function runLane(cli: Cli, lane: Lane, faultsOver: AbortSignal): Promise<void> {
  while (!faultsOver.aborted) {
    const id = `round-${rounds.length + 1}`;
    const round = new Round(cli, lane, id);
    rounds.push(round);
    await round.drive();
    const done = `${id} is complete, after ${faultsSoFar()} faults in all.`;
    console.error([done, ...new Set(round.violations)].join('\n'));
  }
}

async function runUnderFaults(cli: Cli, temporary: SmallDisk, state: SmallDisk): Promise<string[]> {
  const aim = new Targets(cli, mark, random);
  const [faultsOver, runsOver] = [new AbortController(), new AbortController()];
  const keys = { SCRIPTED_KEY: asked.key };
  const fullMs = () => FULL_MS.least + random() * FULL_MS.spread;

  await cli.spawn(['up'], keys);
  const second = aim.keepSecondWorker(cli.service().workers[0]?.queue ?? '', keys, runsOver.signal);

  void injectFaults({
    'client killed': () => rounds.at(random() < 0.5 ? -1 : -2)?.killClient() ?? false,
    'worker killed': () => aim.killWorker(),
    'server killed': () => aim.killServer(),
    'agent killed': () => aim.killAgent(),
    'check killed': () => aim.killCheck(),
    'worker frozen': () => aim.freezeWorker(),
    'check frozen': () => aim.freezeCheck(),
    'temporary folder full': () => temporary.fill(fullMs()),
    'store full': () => state.fill(fullMs()),
    'stream broken': () => (random() < 0.5 ? asked : tasked).breakStream(),
    'judge failed': () => asked.failJudge(),
    'second run': () => startSecondRun(cli),
  }).then(() => faultsOver.abort());
  await Promise.all(lanes.map((lane) => runLane(cli, lane, faultsOver.signal)));

  aim.thaw();
  await Promise.all([...secondRuns, sleep(3000)]);
  const left = aim.agents();
  runsOver.abort();
  await second;

  return [
    ...rounds.flatMap(({ violations }) => violations),
    ...left.map((pid) => `Agent process ${pid} was left behind.`),
    ...models.flatMap(({ name, callsOnOtherKeys: calls }) =>
      calls > 0 ? `${calls} calls to "${name}" went out on another run's key.` : [],
    ),
  ];
}

const violations = await withProject(chaosFiles(models, asked, mark), async (cli) => {
  const temporary = new SmallDisk(join(cli.root, '..', 'tmp'));
  const state = new SmallDisk(join(cli.root, '.assay'));
  cli.env.TMPDIR = temporary.folder;

  try {
    return await runUnderFaults(cli, temporary, state);
  } finally {
    await cli.assay('down');
    for (const disk of [temporary, state]) disk.remove();
  }
});
await Promise.all(models.map(({ provider }) => provider.close()));

const byKind = [...counts].map(([name, count]) => `${count} ${name}`).join(', ');
const cells = sumBy(rounds, ({ lane }) => lane.cells);
const halts = sumBy(rounds, (round) => round.halts);
const calls = sumBy(models, ({ provider }) => provider.requests.length);
const billUsd = sumBy(lanes, ({ model }) => model.provider.bill.usd);
const ledgerUsd = sumBy(rounds, (round) => round.ledgerUsd);

console.log(`Seed ${values.seed}: ${faultsSoFar()} faults (${byKind})`);
console.log(`${rounds.length} runs, ${cells} cells, ${halts} halts at the cap, ${calls} calls`);
console.log(`Billed $${billUsd.toFixed(3)}; in the ledger $${ledgerUsd.toFixed(3)}`);
console.log(violations.length > 0 ? [...new Set(violations)].join('\n') : 'No promise was broken.');
process.exit(violations.length > 0 ? 1 : 0);
