import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from 'es-toolkit';
import { processesWith, readProc, signalProcess } from '../../lib/base/processes.js';
import { until } from '../../test/support/cli.js';
import { podman } from '../../test/support/engine.js';
import { ratioOf, repeat, secondsFor, type Figure } from '../figure.js';
import { withProject } from '../project.js';
import { withPeers } from './engine.js';
import {
  ASSAY_IN_CONTAINERS,
  ASSAY_IN_NAMESPACES,
  HARBOR,
  INSPECT,
  type Agent,
  type Runner,
  type Trial,
} from './runners.js';
import { AGENT_SECONDS, AT_A_TIME, TASKS } from './tasks.js';

const MARK = 'BENCH_TRIAL';
const LOOK_MS = 500;
/** A container whose worker has died is given this long to go. */
const SETTLE_MS = 5000;

type Engine = Record<string, string>;

const processesOf = ({ env }: Trial) => processesWith(`${MARK}=${env[MARK] ?? ''}`);
const containers = async () => (await podman('ps', '--all', '--quiet')).split('\n').filter(Boolean);

/** Every run begins in a new project, so Assay's includes its proofs and the start of its Temporal server. */
function withTrial<T>(
  runner: Runner,
  agent: Agent,
  engine: Engine,
  use: (trial: Trial) => Promise<T>,
): Promise<T> {
  return withProject(runner.files, (cli) => use({ cli, agent, env: { ...engine, [MARK]: randomUUID() } }));
}

async function checkSolved(runner: Runner, trial: Trial, stderr: string) {
  const tally = await runner.tally(trial);
  if (tally.solved !== TASKS)
    throw new Error(`${runner.name} solved ${tally.solved} of ${TASKS} tasks.\n${stderr}`);
  return tally;
}

async function timeRun(runner: Runner, trial: Trial): Promise<number> {
  let stderr = '';
  const seconds = await secondsFor(async () => ({ stderr } = await runner.run(trial)));
  await checkSolved(runner, trial, stderr);
  return seconds;
}

/** A page that processes share is counted once. */
function megabytesOf(trial: Trial): number {
  return (
    sumBy(processesOf(trial), (pid) =>
      Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0),
    ) / 1024
  );
}

async function timeAndWeigh(runner: Runner, trial: Trial) {
  let megabytes = 0;
  const watch = setInterval(() => (megabytes = Math.max(megabytes, megabytesOf(trial))), LOOK_MS);
  const seconds = await timeRun(runner, trial).finally(() => clearInterval(watch));
  return { seconds, megabytes };
}

/** Kills every process of the tool at once, as a power cut would, and lets the tool's own command finish the run. */
async function killAndResume(runner: Runner, trial: Trial, afterSeconds: number) {
  const before = await containers();
  const running = runner.run(trial);
  await sleep(1000 * afterSeconds);
  await until(() => {
    const alive = processesOf(trial);
    for (const pid of alive) signalProcess(pid, 'SIGKILL');
    return alive.length === 0;
  });
  await running;
  await sleep(SETTLE_MS);

  const { stderr } = await runner.resume(trial);
  const { starts } = await checkSolved(runner, trial, stderr);
  const left = (await containers()).filter((id) => !before.includes(id));
  if (left.length > 0) await podman('rm', '--force', '--time=0', ...left);
  return { repeated: starts - TASKS, left: left.length };
}

async function* withScriptedAgent(runner: Runner, engine: Engine): AsyncGenerator<Figure> {
  const { name } = runner;
  const { seconds, megabytes } = await withTrial(runner, 'scripted', engine, (trial) =>
    timeAndWeigh(runner, trial),
  );
  const overhead = (seconds - (TASKS * AGENT_SECONDS) / AT_A_TIME) / TASKS;
  yield {
    name: `${name}: overhead for each task`,
    samples: [overhead],
    unit: ' s',
    detail: `${seconds.toFixed(1)} s in all`,
  };
  yield { name: `${name}: peak memory`, samples: [megabytes], unit: ' MB' };

  const { repeated, left } = await withTrial(runner, 'scripted', engine, (trial) =>
    killAndResume(runner, trial, 0.6 * seconds),
  );
  yield {
    name: `${name}: agents run again after a kill`,
    samples: [repeated],
    unit: '',
    detail: `${left} containers left`,
  };
}

export function measurePeers(samples: number): AsyncGenerator<Figure> {
  return withPeers(['harbor', 'inspect'], async function* (engine) {
    const solving = (runner: Runner) =>
      withTrial(runner, 'solution', engine, (trial) => timeRun(runner, trial));
    const pairs = (own: Runner, peer: Runner) =>
      repeat(samples, async () => [await solving(own), await solving(peer)] as const);

    yield ratioOf(
      `${TASKS} small tasks in containers, over Harbor`,
      await pairs(ASSAY_IN_CONTAINERS, HARBOR),
      { atMost: 0.5 },
    );
    yield ratioOf(
      'In namespaces, over Inspect with no isolation',
      await pairs(ASSAY_IN_NAMESPACES, INSPECT),
      { atMost: 1 },
    );
    for (const runner of [ASSAY_IN_CONTAINERS, HARBOR, ASSAY_IN_NAMESPACES, INSPECT])
      yield* withScriptedAgent(runner, engine);
  });
}
