import { groupBy, mapValues, sum, sumBy, uniq } from 'es-toolkit';
import { toUsd } from '../../domain/money.js';
import type { Observation } from '../../domain/row.js';
import type { ModelCall } from '../../domain/spending-account.js';
import { inputTokens, sumUsage } from '../../domain/usage.js';
import type { AgentConversation } from './conversation.js';

type Tokens = Pick<Observation, 'usage' | 'token_source'>;
type MeteredFields = Tokens &
  Pick<
    Observation,
    | 'wall_s'
    | 'num_turns'
    | 'model_served'
    | 'model_calls'
    | 'opening_tokens'
    | 'truncated_replies'
    | 'lowered_limits'
    | 'usage_by_model'
  >;

function tokensOf(calls: ModelCall[], { invocations }: AgentConversation): Tokens {
  const usedGateway = calls.length > 0;
  const usage = sumUsage(
    usedGateway ? calls.map((call) => call.usage) : invocations.map((each) => each.reading.usage),
  );

  if (!usage) return { usage, token_source: 'unmeasured' };
  return { usage, token_source: usedGateway ? 'gateway' : 'stream-json' };
}

function usageByModel(calls: ModelCall[]): Observation['usage_by_model'] {
  return mapValues(
    groupBy(calls, ({ model }) => model),
    (own) => {
      const usage = sumUsage(own.map((call) => call.usage));
      const answered = own.filter(({ error }) => error === null).length;
      return usage && { ...usage, calls: answered, cost_usd: toUsd(sumBy(own, ({ cost }) => cost ?? 0)) };
    },
  );
}

function reportedTurns({ invocations }: AgentConversation): number | null {
  const turns = invocations.flatMap(({ reading }) => reading.turns ?? []);
  return turns.length === invocations.length ? sum(turns) : null;
}

/** The time that the agent needed for its answer. After a stall, that is unknown. */
function wallSeconds({ invocations, elapsedMs, stalledMs }: AgentConversation): number | null {
  const lingeredMs = sumBy(invocations, (each) => each.lingeredMs);
  return stalledMs > 0 ? null : Math.round(Math.max(0, elapsedMs - lingeredMs)) / 1000;
}

/** An attempt's time, turns and tokens: from the gateway if it saw any calls, or else from the agent's own report. */
export function meter(calls: ModelCall[], conversation: AgentConversation, planned?: string): MeteredFields {
  const replies = calls.filter((call) => call.error === null);
  const toPlanned = calls.filter(({ model }) => model === planned);
  const served = uniq(toPlanned.flatMap(({ modelServed }) => modelServed ?? []));
  const usedGateway = calls.length > 0;
  const opening = replies.find(({ toolsOffered }) => toolsOffered.length > 0) ?? replies[0];

  return {
    ...tokensOf(calls, conversation),
    wall_s: wallSeconds(conversation),
    // Each agent counts turns differently, so only the gateway's count is comparable between them.
    num_turns: usedGateway ? replies.length : reportedTurns(conversation),
    model_served: served.length > 0 ? served.join(', ') : null,
    usage_by_model: usedGateway ? usageByModel(calls) : null,
    model_calls: usedGateway ? replies.length : null,
    ...(opening?.usage && { opening_tokens: inputTokens(opening.usage) }),
    truncated_replies: usedGateway ? calls.filter((call) => call.truncated).length : null,
    lowered_limits: usedGateway ? replies.filter((call) => call.loweredLimit !== undefined).length : null,
  };
}
