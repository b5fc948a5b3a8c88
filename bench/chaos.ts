/** Runs matrices under random faults against a provider that keeps its own bill, and checks the promises. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { Cli } from '../test/support/cli.js';
import { startProvider } from '../test/support/provider.js';
import { callingAgent, KEY_ENV, PRICE, sampleFiles, scriptedModel } from '../test/support/samples.js';
import { Targets } from './chaos/faults.js';
import { ITEMS, Round } from './chaos/round.js';
import { uniform } from './made-up-run.js';
import { withProject } from './project.js';

const LONGEST_PAUSE_MS = 4000;
const LONGEST_TURN_MS = 20_000;

const { values } = parseArgs({
  options: { faults: { type: 'string', default: '200' }, seed: { type: 'string', default: '1' } },
});
const random = uniform(Number(values.seed));
const mark = randomUUID();
const rounds: Round[] = [];
const counts = new Map<string, number>();
const total = (numbers: Iterable<number>) => [...numbers].reduce((sum, each) => sum + each, 0);

let targets: Targets | undefined;

const provider = await startProvider(
  ({ index }) => {
    const broken = targets !== undefined && targets.streamsToBreak > 0 && targets.streamsToBreak-- > 0;
    return {
      text: 'src/answer.txt',
      usage: { input: 1000, output: 100 },
      streamMs: 200 + (index % 5) * 100,
      broken,
    };
  },
  { price: PRICE },
);

/** Deals the kinds of fault like a shuffled pack, so that even a short script has some of each. */
async function injectFaults(aim: Targets): Promise<void> {
  const faults: Record<string, () => boolean | Promise<boolean>> = {
    'client killed': () => rounds.at(-1)?.killClient() ?? false,
    'worker killed': () => aim.killWorker(),
    'server killed': () => aim.killServer(),
    'agent killed': () => aim.killAgent(),
    'worker frozen': () => aim.freezeWorker(),
    'stream broken': () => aim.breakStream(),
  };

  while (total(counts.values()) < Number(values.faults)) {
    const pack = Object.entries(faults).map(([name, inject]) => ({ name, inject, place: random() }));

    for (const { name, inject } of pack.sort((a, b) => a.place - b.place)) {
      await sleep(random() * LONGEST_PAUSE_MS);

      let hasHit = await inject();
      for (
        const deadline = Date.now() + LONGEST_TURN_MS;
        !hasHit && Date.now() < deadline;
        hasHit = await inject()
      )
        await sleep(100);
      if (hasHit) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
  }
}

async function runUnderFaults(cli: Cli): Promise<string[]> {
  targets = new Targets(cli, mark, random);
  const [faultsOver, runsOver] = [new AbortController(), new AbortController()];
  await cli.ok('up');

  const second = targets.keepSecondWorker(runsOver.signal);
  void injectFaults(targets).then(() => faultsOver.abort());

  while (!faultsOver.signal.aborted) {
    const round = new Round(cli, provider, `round-${rounds.length + 1}`);
    rounds.push(round);
    await round.drive();
    console.error(`Round ${rounds.length} is complete, after ${total(counts.values())} faults in all.`);
  }

  targets.thaw();
  await sleep(3000);
  const left = targets.agents();
  runsOver.abort();
  await second;
  return [
    ...rounds.flatMap(({ violations }) => violations),
    ...left.map((pid) => `Agent process ${pid} was left behind.`),
  ];
}

const config = {
  defaults: { agents: ['caller'], models: ['scripted'], reps: 1 },
  arms: { grep: {} },
  agents: { caller: callingAgent(2, { MARK: mark }) },
  ...scriptedModel(provider),
};
const violations = await withProject(sampleFiles(ITEMS, config), runUnderFaults, KEY_ENV);
await provider.close();

const dollars = (amounts: number[]) => `$${total(amounts).toFixed(3)}`;
console.log(
  `Seed ${values.seed}: ${total(counts.values())} faults (${[...counts].map(([name, count]) => `${count} ${name}`).join(', ')})`,
);
console.log(
  `${rounds.length} runs, ${rounds.length * ITEMS} cells, ${total(rounds.map(({ halts }) => halts))} halts at the cap`,
);
console.log(
  `Billed ${dollars([provider.bill.usd])}; in the ledger ${dollars(rounds.map(({ ledgerUsd }) => ledgerUsd))}`,
);
console.log(violations.length > 0 ? [...new Set(violations)].join('\n') : 'No promise was broken.');
process.exit(violations.length > 0 ? 1 : 0);
