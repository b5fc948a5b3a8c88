import { InputError } from '../../base/input-error.js';
import type { EarlierAttempt } from '../../domain/attempt.js';
import type { Item } from '../../domain/item.js';
import { classOf, type Outcome } from '../../domain/outcome.js';
import { environmentOf } from '../../domain/plan.js';
import { observationSchema } from '../../domain/row.js';
import { findAgent, type InstalledAgent } from '../../runtime/agents/agents.js';
import { AgentClock } from '../../runtime/agents/clock.js';
import { agentIn } from '../../runtime/agents/install/in-environment.js';
import { runAgent, type AgentResult } from '../../runtime/agents/runner.js';
import { systemVariables } from '../../runtime/backends/deployment.js';
import { awaitSoundHost, HostFault } from '../../runtime/sandbox/host/watch.js';
import { runnableAgent } from '../../sources/extensions/agents.js';
import type { Spender } from '../../storage/runs/ledger.js';
import { watchCheckout } from './checkout-watch.js';
import { gatewayFor } from './gateway.js';
import type { Cell } from './open-run.js';
import { AgentChanged, partsOf, pinAgent, requireSameAgent, type AgentPart } from './same-agent.js';
import { startServers, type Servers } from './servers.js';
import { openWorkspace } from './workspace.js';

export interface AgentJob {
  prompt: string;
  produces: Item['produces'];
  spender: Omit<Spender, 'cell'>;
  /** Throws when this job has been superseded. */
  guard?: () => Promise<void>;
  earlier?: EarlierAttempt[];
  /** Where to keep the workspace, for a job that produces a patch. */
  keepAt?: string;
}

export interface AttemptResult extends AgentResult {
  /** The folder that holds the kept workspace. The caller removes it. */
  folder: string | null;
  rateLimited: boolean;
}

function neverStarted(outcome: Outcome, error: unknown): AttemptResult {
  if (!(error instanceof InputError)) throw error;

  const observation = observationSchema.parse({ error: error.message });
  return {
    outcome: error instanceof HostFault ? 'host_stalled' : outcome,
    stop: null,
    disturbance: null,
    observation,
    transcript: [],
    raw: '',
    folder: null,
    rateLimited: false,
  };
}

function withOutcome<Result extends AgentResult>(result: Result, outcome: Outcome, error: string): Result {
  return { ...result, outcome, observation: { ...result.observation, error } };
}

async function installedAgent({ agent, storage, root }: Cell): Promise<InstalledAgent> {
  const { version, ...planned } = agent;
  const config = await runnableAgent(storage, planned);
  return findAgent({ ...config, env: { ...systemVariables(config), ...config.env } }, root, process.env);
}

function stoppedBy(result: AttemptResult, { message }: AgentChanged): AttemptResult {
  return { ...withOutcome(result, 'spawn_error', message), stop: 'changed', stopReason: message };
}

/** Voids the result of an agent that changed while it ran. A failure to find that out must not cost the result. */
async function unlessChanged(cell: Cell, result: AttemptResult, parts: AgentPart[]): Promise<AttemptResult> {
  if (classOf(result.outcome) === 'void') return result;

  try {
    await pinAgent(cell, await installedAgent(cell), parts);
    return result;
  } catch (error) {
    if (error instanceof AgentChanged) return stoppedBy(result, error);
    const isGone = error instanceof InputError && result.outcome !== 'ok';
    return isGone ? withOutcome(result, 'spawn_error', error.message) : result;
  }
}

async function executeWith(
  cell: Cell,
  job: AgentJob,
  servers: Servers,
  installed: InstalledAgent,
): Promise<AttemptResult> {
  const { plan, arm, signal } = cell;
  const environment = environmentOf(plan, cell.subject);
  const agent = await agentIn(environment, installed, cell.storage);
  const model = plan.models[cell.identity.model] ?? null;

  const needsGateway = model !== null || servers.names.length > 0 || plan.allowHosts.length > 0;
  const sandbox = await openWorkspace(cell, {
    keepChanges: job.produces === 'patch',
    mounts: agent.mounts,
    network: needsGateway ? 'gateway' : 'none',
  });

  let folder: string | null = null;

  try {
    const clock = new AgentClock();
    const { login, allowHosts, maxOutputTokens } = plan;
    let rateLimited = false;

    const gateway = needsGateway
      ? await gatewayFor(cell, cell.identity.model, job, {
          socketPath: sandbox.socketPath,
          login,
          mayLowerLimit: true,
          allowHosts,
          serveBackend: servers.serve,
          offTheClock: (wait) => clock.offTheClock(wait),
          onRateLimit: () => (rateLimited = true),
        })
      : null;

    const result = await runAgent({
      ...{ agent, model, sandbox, gateway, clock, signal, login, allowHosts, maxOutputTokens },
      arm: { ...arm, tools: servers.tools, timeoutMs: Math.max(arm.timeoutMs, cell.item.minTimeoutMs ?? 0) },
      prompt: job.prompt,
      produces: job.produces,
      earlier: job.earlier,
      servers: servers.names,
      toolchain: environment?.mounts,
      env: process.env,
    });

    if (job.keepAt !== undefined) folder = await sandbox.keep(job.keepAt);
    return { ...result, folder, rateLimited };
  } finally {
    // A failure to remove the workspace is ignored, so that the paid answer is not lost.
    if (folder === null) await sandbox.dispose().catch(() => undefined);
  }
}

/** Runs the cell's agent once, in a sandbox of its own, with the arm's backends and a gateway. */
export async function execute(cell: Cell, job: AgentJob): Promise<AttemptResult> {
  let servers: Servers;
  try {
    await awaitSoundHost(cell.signal);
    servers = await startServers(cell);
  } catch (error) {
    return neverStarted('tools_missing', error);
  }

  try {
    const changedPath = await watchCheckout(cell);
    const agent = await installedAgent(cell);
    const parts = await partsOf(cell, agent);
    await requireSameAgent(cell, agent, parts);
    const execution = await unlessChanged(cell, await executeWith(cell, job, servers, agent), parts);

    const changed = await changedPath();
    if (changed !== undefined) {
      return withOutcome(
        execution,
        'sandbox_escape',
        `${changed} changed in the real checkout during this attempt.`,
      );
    }

    const outage = servers.outage();
    return outage === undefined ? execution : withOutcome(execution, 'tools_missing', outage);
  } catch (error) {
    const result = neverStarted('spawn_error', error);
    return error instanceof AgentChanged ? stoppedBy(result, error) : result;
  } finally {
    await servers.close();
  }
}
