import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { attempt, pickBy, sumBy } from 'es-toolkit';
import type { GeneratedSet } from '../lib/operations/generate-tasks/generate-set.js';
import { Workbench } from '../lib/operations/generate-tasks/workbench.js';
import type { Report } from '../lib/results/analysis/report.js';
import { runCheck } from '../lib/sources/tasks/check/run-check.js';
import { solutionChanges } from '../lib/sources/tasks/check/solution.js';
import { workspaceFromStorage } from '../lib/sources/tasks/check/workspace.js';
import { SPEC_SUFFIX } from '../lib/sources/tasks/spec.js';
import { openProject } from '../lib/storage/project/project.js';
import { PATH_WITH_TOOLS } from '../test/ecosystems/places.js';
import { Cli } from '../test/support/cli.js';
import { git } from '../test/support/files.js';
import { peakMegabytes } from './cells.js';
import { single, type Figure } from './figure.js';

const SET = 'bench';
const RECENT_CHANGES = 20;
const CONTROLLED_TASKS = 20;
const GRADED_TASKS = 3;
const TOOLCHAIN_VARIABLES =
  /^(JAVA_HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|PIP_CERT|REQUESTS_CA_BUNDLE|CARGO_HTTP_CAINFO)$/;

async function generate(cli: Cli, tasks: number) {
  rmSync(join(cli.root, 'assay/tasks', SET), { recursive: true, force: true });
  const started = performance.now();
  const command = cli.spawn(['generate', '--tasks', String(tasks), '--set', SET, '--retry', '--json']);

  let megabytes = 0;
  const watch = setInterval(
    () => (megabytes = attempt(() => peakMegabytes(command.pid ?? 0))[1] ?? megabytes),
    1000,
  );
  const { stdout, stderr } = await command;
  clearInterval(watch);
  if (stdout === '') throw new Error(stderr);
  writeFileSync(join(cli.root, '.assay', `${SET}.json`), stdout);
  return {
    made: JSON.parse(stdout) as GeneratedSet,
    megabytes,
    minutes: (performance.now() - started) / 60_000,
  };
}

/** Every drop counts as a miss, unless the change's tests were seen to pass before it. */
function recentYield(root: string, { kept, dropped }: GeneratedSet): Figure {
  const tried = [...kept, ...dropped.filter(({ why }) => !['noTest', 'onlyTests', 'root'].includes(why))];
  const newestFirst = git(root, 'rev-list', '--date-order', 'HEAD').split('\n');
  const recent = tried
    .filter(({ origin }) => origin === 'history')
    .sort((a, b) => newestFirst.indexOf(a.commit) - newestFirst.indexOf(b.commit))
    .slice(0, RECENT_CHANGES);

  const reasons = recent
    .map((entry) => ('why' in entry ? entry.why : 'kept'))
    .filter((why) => why !== 'idle');
  const missed = reasons.filter((why) => why !== 'kept');
  const detail = `${reasons.length - missed.length} of ${reasons.length}, in ${recent.length} changes${missed.length > 0 ? `; ${missed.join(', ')}` : ''}`;
  return single('Recent changes that became tasks', 100 * (1 - missed.length / reasons.length), '%', {
    target: { atLeast: 80 },
    detail,
  });
}

/** The time of a check on the solution, less that of its command. */
async function gradingOverhead(root: string, { kept, folder }: GeneratedSet): Promise<Figure> {
  const bench = new Workbench(await openProject({ repo: root }));
  const samples: number[] = [];

  for (const { id } of kept.slice(0, GRADED_TASKS)) {
    const { key, subject } = await bench.load(join(root, folder, id + SPEC_SUFFIX));
    const { check, seconds } = key;
    if (!check) continue;

    const workspace = workspaceFromStorage(bench.project, await bench.placeOf(subject));
    const changes = await solutionChanges(check, workspace);
    const started = performance.now();
    const ran = await runCheck(check, changes, { workspace, seconds });
    samples.push((performance.now() - started) / 1000 - ran.seconds);
  }
  await bench.close();
  return { name: 'Grading, less its tests', samples, unit: ' s', target: { atMost: 1 } };
}

async function controls(cli: Cli, { kept }: GeneratedSet): Promise<Figure> {
  const step = Math.max(1, kept.length / CONTROLLED_TASKS);
  const ids = kept.filter((_task, index) => index % step < 1).map(({ id }) => id);
  const flags = [
    '--set',
    SET,
    '--only',
    ids.join(),
    '--agents',
    'solution,nothing',
    '--reps',
    '2',
    '--concurrency',
    '2',
  ];

  // A void cell makes the command exit 1, and is counted below.
  const { stdout, stderr } = await cli.assay('run', ...flags, '--json');
  if (stdout === '') throw new Error(stderr);
  const { run } = JSON.parse(stdout) as Report;
  const rows = cli.rows(run.id);
  const wrong = rows.filter(({ agent, score }) => score !== Number(agent === 'solution'));
  const detail = [`${rows.length} cells`, ...wrong.map(({ id, agent }) => `${agent} on ${id}`)].join('; ');
  return single('Cells in which `solution` is not 1 or `nothing` is not 0', wrong.length, '', {
    target: { atMost: 0 },
    detail,
  });
}

/**
 * Makes the set `bench` in each clone and leaves it there, with what was dropped in `.assay/bench.json`. Dependencies that
 * a clone's `.assay` has are not installed again.
 */
export async function* measureTasks(
  clones: string[],
  tasks: number,
  withControls: boolean,
): AsyncGenerator<Figure> {
  if (clones.length === 0) throw new Error('Give each repository with --clone.');

  const home = mkdtempSync(join(tmpdir(), 'assay-bench-'));
  const managers = {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'),
  };
  const env = {
    ...pickBy(process.env, (_value, name) => TOOLCHAIN_VARIABLES.test(name)),
    ...managers,
    PATH: PATH_WITH_TOOLS,
  };
  Object.assign(process.env, env, { HOME: home });

  for (const root of clones.map((clone) => resolve(clone))) {
    const cli = new Cli(root, home, env);
    const { made, minutes, megabytes } = await generate(cli, tasks);
    const planted = made.kept.filter(({ origin }) => origin === 'mutation').length;
    const seconds = sumBy([...made.kept, ...made.dropped], (entry) => entry.seconds);

    yield single(`Tasks of ${basename(root)}`, made.kept.length, '', {
      target: { atLeast: tasks },
      detail: `${planted} planted`,
    });
    yield single('Time', minutes, ' min');
    yield single("Assay's peak memory", megabytes, ' MB', { target: { atMost: 1000 } });
    yield single('Making them, over their test runs', seconds / made.test_seconds, '×', {
      target: { atMost: 1.5 },
    });
    yield single('The same, less installs', (seconds - made.setup_seconds) / made.test_seconds, '×');
    yield recentYield(root, made);
    yield await gradingOverhead(root, made);
    if (withControls) yield await controls(cli, made).finally(() => cli.assay('down'));
  }
  rmSync(home, { recursive: true, force: true });
}
