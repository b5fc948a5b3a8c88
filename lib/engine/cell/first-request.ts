import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import { apiBetween, type Model } from '../../domain/model.js';
import type { SentRequest } from '../../runtime/agents/watch/conversations.js';
import { FREE_ACCOUNT, openGateway } from '../../runtime/gateway/gateway.js';
import { FREE } from '../../runtime/models/price.js';
import type { AgentContext } from './open-run.js';
import type { OnServerFault, RunningServer } from './servers.js';
import { installedAgent, Session, type AgentStart } from './start-agent.js';

export const PROBE_PROMPT = 'Reply with the single word "ready".';
const START_LIMIT_MS = 180_000;

/** What an agent is given at its start. */
export interface Probe {
  /** Null when it ended without calling a model. */
  request: SentRequest | null;
  /** As `CallWatch.firstTools` gives them. */
  tools: string[] | undefined;
  componentsSeen: string[];
  changeSeen: boolean;
  servers: RunningServer[];
}

/**
 * Starts an agent as a cell would, and ends it at its first request. The offline model answers under the name of
 * `model`, since the name decides what an agent sends. It costs nothing. With no model, only the servers start.
 */
export async function probeAgent(
  given: AgentContext,
  model: Model | null,
  onServerFault: OnServerFault,
): Promise<Probe> {
  const seen = new AbortController();
  const arm = {
    ...given.arm,
    timeoutMs: START_LIMIT_MS,
    continuationBudget: 0,
    components: given.arm.components ?? [],
  };
  const context = {
    ...given,
    plan: { ...given.plan, login: false },
    arm,
    signal: AbortSignal.any([given.signal, seen.signal]),
  };
  const session = new Session(context);
  const agent = await installedAgent(context);
  const offline = (name: string): Model => ({ name, provider: null, apis: agent.apis, price: FREE });
  let servers: RunningServer[] = [];

  const start: AgentStart = {
    prompt: PROBE_PROMPT,
    produces: 'answer',
    model: model && { ...model, apis: [apiBetween(agent, model) ?? []].flat() },
    onServerFault,
    onServersUp() {
      servers = [...session.servers.running.values()];
      if (!model) seen.abort();
    },
    openGateway: (options) =>
      openGateway({
        ...options,
        models: model ? [offline(model.name)] : [],
        findOther: (name) => Promise.resolve(offline(name)),
        maxOutputTokens: context.plan.maxOutputTokens,
        account: FREE_ACCOUNT,
        env: {},
        onCall(call, exchange) {
          if (!seen.signal.aborted) options.onCall?.(call, exchange);
          if (session.watch?.first) seen.abort();
        },
      }),
  };

  try {
    await session.servers.startBackends();
    const { outcome, observation, raw } = await session.run(agent, start);
    if (outcome !== 'ok' && !seen.signal.aborted) {
      const { agent: name, arm: id } = context.identity;
      throw new InputError(
        `${name} does not start in the arm "${id}". Check that it does in this project by hand.\n${observation.error ?? lastLines(raw, 3)}`,
      );
    }
  } catch (error) {
    if (!seen.signal.aborted || error !== seen.signal.reason) throw error;
  } finally {
    await session.servers.close();
  }

  const { watch } = session;
  const fields = watch?.components.fields(null);
  return {
    request: watch?.first ?? null,
    tools: watch?.firstTools() ?? undefined,
    componentsSeen: fields?.components_seen ?? [],
    changeSeen: fields?.change_seen ?? false,
    servers,
  };
}
