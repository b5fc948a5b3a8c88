import { InputError } from '../../base/input-error.js';
import type { EarlierAttempt } from '../../domain/attempt.js';
import type { Item } from '../../domain/item.js';
import { classOf, type Outcome } from '../../domain/outcome.js';
import { observationSchema } from '../../domain/row.js';
import type { InstalledAgent } from '../../runtime/agents/agents.js';
import { withOutcome } from '../../runtime/agents/runner.js';
import { awaitSoundHost, HostFault } from '../../runtime/sandbox/host/watch.js';
import type { Spender } from '../../storage/runs/ledger.js';
import { watchCheckout } from './checkout-watch.js';
import { gatewayFor } from './gateway.js';
import type { Cell } from './open-run.js';
import { AgentChanged, partsOf, pinAgent, requireSameAgent, type AgentPart } from './same-agent.js';
import { ServerFault } from './servers.js';
import { installedAgent, Session, type AgentStart, type StartedAgent } from './start-agent.js';

export interface AgentJob extends Pick<AgentStart, 'onWorkDone'> {
  prompt: string;
  produces: Item['produces'];
  spender: Omit<Spender, 'cell'>;
  /** Throws when this job has been superseded. */
  guard?: () => Promise<void>;
  earlier?: EarlierAttempt[];
  /** Where to keep the workspace, for a job whose patch is taken. */
  keepAt?: string;
}

export interface AttemptResult extends Omit<StartedAgent, 'outage'> {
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

async function executeWith(cell: Cell, job: AgentJob, session: Session, installed: InstalledAgent) {
  const { model } = cell.identity;
  let rateLimited = false;
  const onRateLimit = () => (rateLimited = true);

  const result = await session.run(installed, {
    ...job,
    isForItem: job.spender.purpose === 'agent',
    model: cell.plan.models[model] ?? null,
    openGateway: (options) =>
      gatewayFor(
        cell,
        model,
        job,
        { ...options, mayLowerLimit: true, onRateLimit },
        cell.arm.native !== undefined,
      ),
  });
  return { ...result, rateLimited };
}

/** Runs the cell's agent once, in a sandbox of its own, with the arm's servers and a gateway. */
export async function execute(cell: Cell, job: AgentJob): Promise<AttemptResult> {
  const session = new Session(cell);
  try {
    await awaitSoundHost(cell.signal);
    await session.servers.startBackends();
  } catch (error) {
    await session.servers.close();
    return neverStarted('tools_missing', error);
  }

  try {
    const changedPath = await watchCheckout(cell);
    const agent = await installedAgent(cell);
    const parts = await partsOf(cell, agent);
    await requireSameAgent(cell, agent, parts);
    const { outage, ...ended } = await executeWith(cell, job, session, agent);
    const execution = await unlessChanged(cell, ended, parts);

    const changed = await changedPath();
    if (changed !== undefined) {
      return withOutcome(
        execution,
        'sandbox_escape',
        `${changed} changed in the real checkout during this attempt.`,
      );
    }
    return outage === undefined ? execution : withOutcome(execution, 'tools_missing', outage);
  } catch (error) {
    const result = neverStarted(error instanceof ServerFault ? 'tools_missing' : 'spawn_error', error);
    return error instanceof AgentChanged ? stoppedBy(result, error) : result;
  } finally {
    await session.servers.close();
  }
}
