import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskSettings } from './task-file.js';

const COMPOSE_FILES = ['docker-compose.yaml', 'docker-compose.yml'];

/** What a task needs that Assay does not have, as a clause. */
export function unsupportedIn(folder: string, settings: TaskSettings): string | undefined {
  const { environment, agent, verifier, steps } = settings;
  const verifiers = [verifier, ...steps.map((step) => step.verifier)];
  const phases = [environment, agent, ...verifiers, ...steps.map((step) => step.agent)];

  const compose = COMPOSE_FILES.find((name) => existsSync(join(folder, 'environment', name)));
  const remote = environment.mcp_servers.find(({ transport }) => transport !== 'stdio');
  const range = phases.flatMap((phase) => phase.allowed_hosts ?? []).find((host) => /[/:]/.test(host));
  const service = verifiers.flatMap(({ collect }) => collect).find((hook) => hook.service !== 'main');

  if (compose) return `needs Docker Compose (environment/${compose})`;
  if (service) return `needs Docker Compose, for the service "${service.service}" (verifier.collect)`;
  if (environment.gpus > 0) return 'needs a GPU (environment.gpus)';
  if (environment.tpu !== undefined) return 'needs a TPU (environment.tpu)';
  if (environment.os === 'windows') return 'needs Windows (environment.os)';
  if (remote)
    return `needs the MCP server "${remote.name}" over ${remote.transport}, and only stdio is supported`;
  if (range) return `needs the range or IPv6 address ${range} (allowed_hosts)`;
  if (verifiers.some((each) => each.environment_mode === 'separate' || each.environment !== undefined))
    return 'needs a separate container for its verifier (verifier.environment_mode)';
  if (steps.some((step) => (step.agent.user ?? agent.user) !== (steps[0]?.agent.user ?? agent.user)))
    return 'needs another user for the agent in each step (steps.agent.user)';
  return undefined;
}
