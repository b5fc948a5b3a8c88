import type { Observation } from '../../domain/row.js';
import type { ModelCall } from '../../domain/spending-account.js';
import { sumUsage } from '../../domain/usage.js';
import type { AgentConversation } from './conversation.js';

type Tokens = Pick<Observation, 'usage' | 'token_source'>;
type MeteredFields = Tokens &
  Pick<
    Observation,
    'wall_s' | 'num_turns' | 'model_served' | 'model_calls' | 'truncated_replies' | 'lowered_limits'
  >;

function tokensOf(calls: ModelCall[], { invocations }: AgentConversation): Tokens {
  const isWired = calls.length > 0;
  const usage = sumUsage(
    isWired ? calls.map((call) => call.usage) : invocations.map((each) => each.reading.usage),
  );

  if (!usage) return { usage, token_source: 'unmeasured' };
  return { usage, token_source: isWired ? 'gateway' : 'stream-json' };
}

function reportedTurns({ invocations }: AgentConversation): number | null {
  const turns = invocations.flatMap(({ reading }) => reading.turns ?? []);
  return turns.length === invocations.length ? turns.reduce((sum, count) => sum + count, 0) : null;
}

/** The time that the agent needed for its answer. After a stall, that is unknown. */
function wallSeconds({ invocations, elapsedMs, stalledMs }: AgentConversation): number | null {
  const lingeredMs = invocations.reduce((sum, each) => sum + each.lingeredMs, 0);
  return stalledMs > 0 ? null : Math.round(Math.max(0, elapsedMs - lingeredMs)) / 1000;
}

/** An attempt's time, turns and tokens: from the wire when its calls went that way, else from its own report. */
export function meter(calls: ModelCall[], conversation: AgentConversation): MeteredFields {
  const replies = calls.filter((call) => call.error === null);
  const served = [...new Set(calls.flatMap((call) => call.modelServed ?? []))];
  const isWired = calls.length > 0;

  return {
    ...tokensOf(calls, conversation),
    wall_s: wallSeconds(conversation),
    // Agents count turns in their own ways, so the wire's count is the one that compares.
    num_turns: isWired ? replies.length : reportedTurns(conversation),
    model_served: served.length > 0 ? served.join(', ') : null,
    model_calls: isWired ? replies.length : null,
    truncated_replies: isWired ? calls.filter((call) => call.truncated).length : null,
    lowered_limits: isWired ? replies.filter((call) => call.loweredLimit !== undefined).length : null,
  };
}
