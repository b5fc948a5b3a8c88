import { definitionOf } from '../../runtime/agents/kinds/table.js';
import { Conversations, stepsIn, type SentRequest } from '../../runtime/agents/watch/conversations.js';
import type { GatewayOptions } from '../../runtime/gateway/contract.js';
import { CODECS } from '../../runtime/models/apis/table.js';
import { skillsLoadedBy } from '../../sources/behaviours/skills-used.js';
import type { AgentContext } from './open-run.js';

/** A skill that has not been loaded after this many replies counts as not fired. Agents load one before they work. */
const TRIGGER_TURNS = 5;

/** Whether a request shows that a trigger's answer is known. In an arm without the skill, it is from the start. */
function settlesTrigger({ item: { trigger }, arm, agent }: AgentContext, { messages }: SentRequest): boolean {
  const { dialect } = definitionOf(agent.kind);
  if (!trigger || !dialect) return false;

  const offers = arm.components?.flatMap((each) => each.offers ?? []) ?? [];
  const loaded = stepsIn(messages).flatMap((step) =>
    step.type === 'tool' ? skillsLoadedBy(step, dialect, offers) : [],
  );
  return loaded.includes(trigger.skill) || !offers.some(({ name }) => name === trigger.skill);
}

/** Tells the gateway when an attempt is over. Undefined for an item that runs until its agent ends. */
export function earlyEnd(context: AgentContext): GatewayOptions['isOver'] {
  const { trigger, maxTurns = trigger && TRIGGER_TURNS } = context.item;
  if (maxTurns === undefined) return undefined;

  const conversations = new Conversations();
  // A request that is sent again after a fault is the same turn.
  const turns = new Set<string>();
  let isOver = false;

  return (api, body) => {
    const request = { ...CODECS[api].serving.readRequest(body), body };
    if (isOver || request.tools.length === 0) return isOver;

    const thread = conversations.subagentThreadOf(request);
    if (thread === null || trigger) turns.add(`${thread ?? ''} ${request.messages.length}`);
    isOver = turns.size > maxTurns || settlesTrigger(context, request);
    return isOver;
  };
}
