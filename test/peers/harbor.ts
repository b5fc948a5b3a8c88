import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { until } from '../support/cli.js';
import { ENGINE_ENV } from '../support/isolation.js';
import { PEERS_FOLDER, programOf } from './places.js';

/** Starts Podman's service, and gives the variables under which `docker` and `docker compose` use it. */
export async function startDockerService(folder: string) {
  const socket = join(folder, 'docker.sock');
  const service = execa('podman', ['system', 'service', '--time=0', `unix://${socket}`], {
    env: ENGINE_ENV,
    reject: false,
  });
  await until(() => existsSync(socket));

  const plugins = join(folder, 'docker', 'cli-plugins');
  mkdirSync(plugins, { recursive: true });
  symlinkSync(join(PEERS_FOLDER, 'tools/bin/docker-compose'), join(plugins, 'docker-compose'));

  return {
    // Podman's service has no BuildKit.
    env: {
      DOCKER_HOST: `unix://${socket}`,
      DOCKER_CONFIG: join(folder, 'docker'),
      DOCKER_BUILDKIT: '0',
      COMPOSE_BAKE: 'false',
    },
    async stop() {
      service.kill();
      await service;
    },
  };
}

/** Starts the real Harbor, with its telemetry and its download of prices off. */
export function harbor(args: string[], home: string, env: Record<string, string>) {
  const quiet = { HARBOR_TELEMETRY: '0', LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
  const variables = { PATH: process.env.PATH, HOME: home, ...quiet, ...env };
  return execa(programOf('harbor'), args, {
    cwd: home,
    env: variables,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
}

export function jobArgs(tasks: string, agent: string, job: string, atATime: number): string[] {
  return [
    'run',
    '--path',
    tasks,
    '--agent',
    agent,
    '--job-name',
    job,
    '--n-concurrent',
    String(atATime),
    '--yes',
    '--quiet',
  ];
}

interface TrialResult {
  config: { task: { path: string } };
  verifier_result: { rewards: Record<string, number> } | null;
  exception_info: { exception_message: string } | null;
}

/** By the name of each task's folder: the mean of its rewards, or the error that it ended with. */
export function rewardsOf(home: string, job: string): Record<string, number | string> {
  const folder = join(home, 'jobs', job);
  const files = readdirSync(folder)
    .map((name) => join(folder, name, 'result.json'))
    .filter(existsSync);

  return Object.fromEntries(
    files.map((file) => {
      const trial = JSON.parse(readFileSync(file, 'utf8')) as TrialResult;
      const rewards = Object.values(trial.verifier_result?.rewards ?? {});
      const mean = rewards.reduce((sum, value) => sum + value, 0) / rewards.length;
      return [
        basename(trial.config.task.path),
        rewards.length > 0 ? mean : (trial.exception_info?.exception_message ?? 'no reward'),
      ];
    }),
  );
}
