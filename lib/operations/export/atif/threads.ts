/** Regroups an attempt's model calls: one step for each call, with its tools' results, which the next request holds. */
import { objectOf, parseJson } from '../../../base/json.js';
import { toUsd } from '../../../domain/money.js';
import { inputTokens } from '../../../domain/usage.js';
import {
  Conversations,
  starts,
  subagentNameIn,
  type SentRequest,
} from '../../../runtime/agents/watch/conversations.js';
import { CODECS } from '../../../runtime/models/apis/table.js';
import type {
  AssistantTurn,
  Message,
  ToolDefinition,
  ToolResult,
} from '../../../runtime/models/conversation.js';
import { replyIn } from '../../../runtime/models/reply.js';
import type { StoredCall } from '../../../storage/runs/calls/format.js';
import type { Metrics, Step, ToolResult as Result } from './format.js';

function metricsOf({ usage, cost }: StoredCall): Metrics | undefined {
  if (!usage) return undefined;
  return {
    prompt_tokens: inputTokens(usage),
    completion_tokens: usage.output,
    cached_tokens: usage.cacheRead,
    cost_usd: toUsd(cost ?? 0),
    extra: { cache_creation_input_tokens: usage.cacheWrite },
  };
}

function resultFor(step: Step, id: string): Result {
  const { results } = (step.observation ??= { results: [] });
  const found = results.find((result) => result.source_call_id === id) ?? { source_call_id: id };
  if (!results.includes(found)) results.push(found);
  return found;
}

/** One conversation: the agent's own, a subagent's, or a side task such as naming the session. */
export class Thread {
  readonly steps: Step[] = [];
  readonly tools: ToolDefinition[];
  readonly opening: Message[];
  readonly name: string;
  private system = '';
  private length = Infinity;

  constructor(
    first: SentRequest,
    readonly model: string,
  ) {
    this.tools = first.tools;
    this.opening = first.messages;
    this.name = subagentNameIn(first.body);
  }

  add(call: StoredCall, { system, messages }: SentRequest): void {
    // A request that is no longer than the last begins a new session, or follows a summary.
    const goesOn = messages.length > this.length;
    const replied = goesOn ? messages.findLastIndex(({ role }) => role === 'assistant') : -1;
    this.length = messages.length;

    if (!goesOn && system !== '' && system !== this.system)
      this.steps.push({ source: 'system', message: system });
    this.system = system;

    for (const message of messages.slice(replied + 1)) {
      if (message.role === 'tool') this.addResult(message);
      else if (message.role === 'assistant') this.addTurn(message, { is_copied_context: true });
      else if (message.text !== '') this.steps.push({ source: 'user', message: message.text });
    }

    this.addTurn(replyIn(call.api, call.response), {
      timestamp: new Date(call.startedAt).toISOString(),
      model_name: call.model,
      metrics: metricsOf(call),
      llm_call_count: 1,
    });
  }

  /** Points the call that started a subagent to its trajectory. */
  link(subagent: Thread, id: string): void {
    for (const step of this.steps.toReversed()) {
      const call = step.tool_calls?.find((each) => starts(each.arguments, subagent));
      if (!call) continue;

      (resultFor(step, call.tool_call_id).subagent_trajectory_ref ??= []).push({ trajectory_id: id });
      return;
    }
  }

  private addTurn({ text, toolCalls }: AssistantTurn, fields: Partial<Step>): void {
    const calls = toolCalls.map(({ id, name, input }, index) => ({
      tool_call_id: id || `call-${this.steps.length}-${index}`,
      function_name: name,
      arguments: input,
    }));
    this.steps.push({
      source: 'agent',
      message: text,
      ...fields,
      tool_calls: calls.length > 0 ? calls : undefined,
    });
  }

  /** Some agents give a call another id than the model did, so a result may be matched by its tool's name. */
  private addResult({ callId, name, text, isError }: ToolResult): void {
    const step = this.steps.findLast(({ source }) => source === 'agent');
    const answered = step?.observation?.results.map((result) => result.source_call_id) ?? [];
    const open = step?.tool_calls?.filter(({ tool_call_id: id }) => !answered.includes(id)) ?? [];
    const call =
      open.find(({ tool_call_id: id }) => id === callId) ?? open.find((each) => each.function_name === name);

    if (!step || !call) {
      this.steps.push({ source: 'user', message: text });
      return;
    }

    const result = resultFor(step, call.tool_call_id);
    result.content = text;
    if (isError) result.extra = { is_error: true };
  }
}

/** The agent's own conversation comes first. Where it has tools, a call with none is a side task. */
export async function threadsOf(calls: AsyncIterable<StoredCall>, hasTools: boolean): Promise<Thread[]> {
  const conversations = new Conversations();
  const threads = new Map<string | number | null, Thread>();

  for await (const call of calls) {
    const body = objectOf(parseJson(call.request));
    const request = { ...CODECS[call.api].serving.readRequest(body), body };
    const isSideTask = hasTools && request.tools.length === 0;
    const id = isSideTask ? threads.size : conversations.subagentThreadOf(request);

    const thread = threads.get(id) ?? new Thread(request, call.model);
    threads.set(id, thread);
    thread.add(call, request);
  }

  const own = threads.get(null);
  return [...(own ? [own] : []), ...[...threads.values()].filter((thread) => thread !== own)];
}
