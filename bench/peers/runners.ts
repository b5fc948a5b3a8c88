/** Each tool, as a command that runs the small tasks and one that goes on after a kill. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import { harbor, jobArgs, rewardsOf } from '../../test/peers/harbor.js';
import { programOf } from '../../test/peers/places.js';
import type { Cli } from '../../test/support/cli.js';
import type { Files } from '../../test/support/files.js';
import { BARE, shellAgent } from '../../test/support/samples.js';
import { AGENT_SCRIPT, AT_A_TIME, HARBOR_TASKS, OWN_TASKS, SMALL_TASKS } from './tasks.js';

export type Agent = 'solution' | 'scripted';

/** One run, in a project of its own. `env` marks its processes, and leads to the container engine. */
export interface Trial {
  cli: Cli;
  env: Record<string, string>;
  agent: Agent;
}

export interface Runner {
  name: string;
  files: Files;
  run(trial: Trial): Promise<{ stderr: string }>;
  resume(trial: Trial): Promise<{ stderr: string }>;
  /** How many tasks have a full score, and how often an agent was started. */
  tally(trial: Trial): Promise<{ solved: number; starts: number }>;
}

const RUN = 'small';
const GLUE = packagePath('bench', 'peers');

function assay(name: string, files: Files, isolation: string, ...flags: string[]): Runner {
  const config = { agents: { scripted: shellAgent(AGENT_SCRIPT) }, sandbox: { isolation } };
  const shared = ['--run-id', RUN, '--reps', '1', '--concurrency', String(AT_A_TIME), ...BARE];

  return {
    name,
    files: { ...files, 'assay/config.json': config },
    run: ({ cli, env, agent }) => cli.spawn(['run', '--agents', agent, ...shared, ...flags], env),
    resume: ({ cli, env }) => cli.spawn(['resume', RUN], env),
    tally({ cli }) {
      const rows = cli.rows(RUN);
      const solved = rows.filter(({ score }) => score === 1).length;
      return Promise.resolve({ solved, starts: sumBy(rows, ({ attempts }) => attempts.length) });
    },
  };
}

function glueVariables({ cli, env, agent }: Trial): Record<string, string> {
  return {
    ...env,
    PYTHONPATH: GLUE,
    PYTHONDONTWRITEBYTECODE: '1',
    BENCH_STARTS: join(cli.root, 'starts'),
    BENCH_TASKS: join(cli.root, 'tasks.json'),
    BENCH_SCRIPT: agent === 'scripted' ? AGENT_SCRIPT : '',
  };
}

const startsOf = ({ cli }: Trial) => readFileSync(join(cli.root, 'starts')).length;

function inspect(trial: Trial, ...args: string[]) {
  const { root } = trial.cli;
  const env = { PATH: process.env.PATH, HOME: root, INSPECT_DISPLAY: 'none', ...glueVariables(trial) };
  return execa(programOf('inspect'), args, {
    cwd: root,
    env,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
}

function lastLog({ cli }: Trial): string {
  const logs = readdirSync(join(cli.root, 'logs')).filter((name) => name.endsWith('.eval'));
  return join('logs', logs.sort().at(-1) ?? '');
}

// Harbor gives these tasks the open network, and so Assay does too.
export const ASSAY_IN_CONTAINERS = assay(
  'Assay in containers',
  HARBOR_TASKS,
  'container',
  '--set',
  'harbor',
  '--allow-network',
);
export const ASSAY_IN_NAMESPACES = assay('Assay in namespaces', OWN_TASKS, 'namespace', '--set', 'small');

export const HARBOR: Runner = {
  name: 'Harbor',
  files: { ...HARBOR_TASKS, starts: '' },
  run(trial) {
    const agent = trial.agent === 'solution' ? 'oracle' : 'harbor_agent:Scripted';
    return harbor(jobArgs('harbor', agent, RUN, AT_A_TIME), trial.cli.root, glueVariables(trial));
  },
  resume: (trial) =>
    harbor(['job', 'resume', '--job-path', join('jobs', RUN)], trial.cli.root, glueVariables(trial)),
  tally(trial) {
    const solved = Object.values(rewardsOf(trial.cli.root, RUN)).filter((reward) => reward === 1).length;
    return Promise.resolve({ solved, starts: startsOf(trial) });
  },
};

const INSPECT_LIMITS = ['--max-samples', String(AT_A_TIME), '--max-subprocesses', String(AT_A_TIME)];

export const INSPECT: Runner = {
  name: 'Inspect',
  files: { 'tasks.json': SMALL_TASKS, 'task.py': readFileSync(join(GLUE, 'inspect_task.py')), starts: '' },
  run: (trial) => inspect(trial, 'eval', 'task.py', '--model', 'none', ...INSPECT_LIMITS),
  resume: (trial) => inspect(trial, 'eval-retry', lastLog(trial), ...INSPECT_LIMITS),
  async tally(trial) {
    const { stdout } = await inspect(trial, 'log', 'dump', lastLog(trial));
    const { samples } = JSON.parse(stdout) as { samples: { scores?: { checked?: { value: number } } }[] };
    return {
      solved: samples.filter(({ scores }) => scores?.checked?.value === 1).length,
      starts: startsOf(trial),
    };
  },
};
